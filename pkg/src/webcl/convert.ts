// Checks of what callers pass, which may be anything.

import { type ErrorName, fail } from "./exception.js";

/** Unlike `instanceof`, this also knows the objects of another frame, and needs no such class to exist. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** Gives a size, offset or index. As in Web IDL, a fraction is cut off. */
export function toSize(value: unknown, what: string, error: ErrorName = "INVALID_VALUE"): number {
  const size = Math.trunc(Number(value));
  if (!Number.isSafeInteger(size) || size < 0) {
    fail(error, `${what} must be a whole number that is not negative, not ${String(value)}`);
  }
  return size;
}

export function toList<T>(list: ArrayLike<T>, what: string): T[] {
  if (typeof list !== "object" || typeof list?.length !== "number")
    throw new TypeError(`${what} must be an array`);
  return Array.from(list);
}

/** Gives a list of exactly `length` sizes. */
export function toSizes(
  list: ArrayLike<number>,
  length: number,
  what: string,
  error: ErrorName = "INVALID_VALUE",
): number[] {
  const sizes = toList(list, what);
  if (sizes.length !== length) fail(error, `${what} must have ${length} elements, not ${sizes.length}`);
  return sizes.map((size) => toSize(size, `each element of ${what}`, error));
}

/** Gives the bytes of a typed array or `DataView`, not copied. */
export function toBytes(view: ArrayBufferView): Uint8Array {
  if (!ArrayBuffer.isView(view)) throw new TypeError("host data must be a typed array or a DataView");
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** Tells whether an optional callback was given. */
export function isCallback<F>(callback: F | null | undefined): callback is F {
  if (callback != null && typeof callback !== "function")
    throw new TypeError("a callback must be a function");
  return callback != null;
}

/** A misspelt option must not be ignored. */
export function checkOptions<T extends object>(options: T, known: readonly (keyof T & string)[]): void {
  if (typeof options !== "object" || options === null) throw new TypeError("the options must be an object");
  const unknown = Object.keys(options).find((key) => !(known as readonly string[]).includes(key));
  if (unknown !== undefined)
    throw new TypeError(`there is no option "${unknown}"; there are ${known.join(", ")}`);
}
