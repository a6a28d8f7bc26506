// The lifetimes of WebCL's objects.

import type { WebCLContext } from "./context.js";
import { classOf } from "./convert.js";
import { type ErrorName, fail } from "./exception.js";

/** @internal Objects to release together. One that becomes garbage leaves, and its memory is freed. */
export class Family {
  readonly #members = new Set<WeakRef<Resource>>();
  readonly #collected = new FinalizationRegistry<WeakRef<Resource>>((member) => this.#members.delete(member));

  add(resource: Resource): void {
    const member = new WeakRef(resource);
    this.#members.add(member);
    this.#collected.register(resource, member);
  }

  *[Symbol.iterator](): Generator<Resource> {
    for (const member of this.#members) {
      const resource = member.deref();
      if (resource) yield resource;
    }
  }
}

export abstract class Resource {
  /** @internal This is what using the object throws once it is released, and what to call it then. */
  static readonly kind: { error: ErrorName; noun: string };
  #released = false;
  /** @internal Releasing the object frees this part of it in the wasm module. */
  protected handle?: { free(): void };

  /** Any later use of the object throws. Commands that were given before are not affected. */
  release(): void {
    if (!this.#released) this.handle?.free();
    this.#released = true;
  }

  /** `using` releases the object. */
  [Symbol.dispose](): void {
    this.release();
  }

  /** @internal */
  get released(): boolean {
    return this.#released;
  }

  /** @internal */
  live(): this {
    if (!this.released) return this;
    const { error, noun } = (this.constructor as typeof Resource).kind;
    return fail(error, `the ${noun} has been released`);
  }
}

/**
 * @internal Checks that `value` is a live object of this class, and of `context` if that is given. The runtime checks
 * the contexts of a command's objects too, but WebCL has some of those errors come before the ones about events.
 */
export function expect<T extends Resource & { context?: WebCLContext }>(
  value: unknown,
  type: (abstract new (...args: never[]) => T) & Pick<typeof Resource, "kind">,
  context?: WebCLContext,
): T {
  const { error, noun } = type.kind;
  if (!(value instanceof type))
    fail(error, `expected ${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}, but got ${classOf(value)}`);
  if (value.live().context !== context && context)
    fail("INVALID_CONTEXT", `the ${noun} belongs to another context`);
  return value;
}
