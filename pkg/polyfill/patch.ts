// Tools for adding the old forms of calls to WebCL 1.0's classes.

/** Old pages pass anything, and the calls underneath check it. */
// biome-ignore lint/suspicious/noExplicitAny: see above
export type Loose = any;

type Method = (...args: Loose[]) => Loose;
type Class<T> = { prototype: T };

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

/** Has a method's arguments go through `modernise` first. */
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
