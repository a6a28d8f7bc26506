// Tools for adding the old forms of calls to WebCL 1.0's classes.

/** Old pages pass anything, and the WebCL 1.0 calls check it. */
// biome-ignore lint/suspicious/noExplicitAny: see above
export type Loose = any;

type Method = (...args: Loose[]) => Loose;
type Class<T> = { prototype: T };

/** Defines methods, replacing any of the same names. */
export function add<T>(type: Class<T>, methods: Record<string, Method> & ThisType<Loose>): void {
  for (const [name, value] of Object.entries(methods)) {
    Object.defineProperty(type.prototype, name, { value, writable: true, configurable: true });
  }
}

/** Gives methods their old names too. */
export function alias<T>(type: Class<T>, names: Record<string, keyof T>): void {
  for (const [old, name] of Object.entries(names)) {
    add(type, {
      [old](...args) {
        return this[name](...args);
      },
    });
  }
}

/** Replaces a method with one that is given the original, bound to the same object, before its arguments. */
export function wrap<T>(
  type: Class<T>,
  name: keyof T & string,
  wrapper: (this: T, original: Method, ...args: Loose[]) => Loose,
): void {
  const original = type.prototype[name] as Method;
  add(type, {
    [name](...args) {
      return wrapper.call(this, original.bind(this), ...args);
    },
  });
}

/** Passes a method's arguments through `modernise` first. */
export function adapt<T>(
  type: Class<T>,
  name: keyof T & string,
  modernise: (this: T, ...args: Loose[]) => Loose[],
): void {
  const original = type.prototype[name] as Method;
  add(type, {
    [name](...args) {
      return original.apply(this, modernise.apply(this, args));
    },
  });
}
