// The work-items of a call.

import { checkOptions } from "../webcl/convert.js";
import { type ErrorName, fail } from "../webcl/exception.js";
import { isRecord, show } from "./structs.js";

type Sizes = number | ArrayLike<number>;

/** The global size in one to three dimensions, perhaps with a local size and an offset. */
export type Range = Sizes | { global: Sizes; local?: Sizes; offset?: Sizes };

/** @internal All the lists have the same length. */
export interface Grid {
  global: number[];
  local?: number[];
  offset?: number[];
}

function sizesOf(given: unknown, what: string, error: ErrorName, dimensions?: number): number[] {
  const isList = Array.isArray(given) || ArrayBuffer.isView(given);
  const sizes = isList ? Array.from(given as ArrayLike<number>) : [given as number];
  const { length } = sizes;
  if (dimensions ? length !== dimensions : length < 1 || length > 3) {
    fail(error, `${what} must have ${dimensions ?? "1 to 3"} dimensions, not ${length}`);
  }
  for (const size of sizes) {
    if (typeof size !== "number" || size >>> 0 !== size) {
      fail(error, `${what} takes whole numbers from 0 to 2^32 - 1, not ${show(size)}`);
    }
  }
  return sizes;
}

/** @internal */
export function toGrid(range: Range): Grid {
  const what = "the global size, which comes before the arguments,";
  if (typeof range !== "object" || !isRecord(range)) {
    return { global: sizesOf(range, what, "INVALID_GLOBAL_WORK_SIZE") };
  }
  const parts: Record<string, unknown> = range;
  const grid: Grid = { global: sizesOf(parts.global, what, "INVALID_GLOBAL_WORK_SIZE") };
  checkOptions(parts, ["global", "local", "offset"]);
  const { length } = grid.global;
  if (parts.local != null)
    grid.local = sizesOf(parts.local, "the local size", "INVALID_WORK_GROUP_SIZE", length);
  if (parts.offset != null)
    grid.offset = sizesOf(parts.offset, "the offset", "INVALID_GLOBAL_OFFSET", length);
  if (grid.offset?.some((offset, axis) => offset + (grid.global[axis] ?? 0) >= 2 ** 32)) {
    fail("INVALID_GLOBAL_OFFSET", "the offset plus the global size exceeds 2^32 - 1");
  }
  return grid;
}
