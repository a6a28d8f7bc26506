// The sizes of a launch, as the wasm module takes them.

import { toSize } from "./convert.js";
import { type ErrorName, fail } from "./exception.js";

const encoded = new Float64Array(9);

function encode(
  at: number,
  list: ArrayLike<number>,
  length: number,
  what: string,
  error: ErrorName,
  elementError = error,
): void {
  if (typeof list !== "object" || typeof list?.length !== "number")
    throw new TypeError(`${what} must be an array`);
  if (list.length !== length) fail(error, `${what} must have ${length} elements, not ${list.length}`);
  for (let index = 0; index < length; index++) encoded[at + index] = toSize(list[index], what, elementError);
}

/** @internal The result lasts until the next call. */
export function encodeRange(
  dimensions: number,
  offset: ArrayLike<number> | null | undefined,
  global: ArrayLike<number>,
  local: ArrayLike<number> | null | undefined,
): Float64Array {
  if (dimensions !== 1 && dimensions !== 2 && dimensions !== 3) {
    fail("INVALID_WORK_DIMENSION", `a launch has 1, 2 or 3 dimensions, not ${dimensions}`);
  }
  encoded.fill(Number.NaN);
  encode(0, global, dimensions, "the global size", "INVALID_GLOBAL_WORK_SIZE");
  // An empty list stands for none.
  if (local != null && local.length !== 0) {
    encode(3, local, dimensions, "the local size", "INVALID_WORK_GROUP_SIZE", "INVALID_WORK_ITEM_SIZE");
  }
  if (offset != null && offset.length !== 0) {
    encode(6, offset, dimensions, "the global offset", "INVALID_GLOBAL_OFFSET");
  }
  return encoded;
}
