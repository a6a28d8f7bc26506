// How two results differ.

import { columnCount, columnsOf, getNumber, viewOf } from "../plan/element.js";
import type { Bytes, Memory } from "../plan/plan.js";

export interface Difference {
  name: string;
  numbers: number;
  differing: number;
  /** This is the largest difference, and the element that has it. It is infinite between a NaN and a number. */
  largest: number;
  index: number;
}

/** All NaNs count as the same, and so do the two zeros. */
export function differenceOf({ name, element }: Memory, first: Bytes, second: Bytes): Difference {
  const count = first.length / element.size;
  const difference = { name, numbers: count * columnCount(element), differing: 0, largest: 0, index: 0 };
  const firstView = viewOf(first);
  const secondView = viewOf(second);
  for (const { offset, scalar } of columnsOf(element)) {
    for (let index = 0; index < count; index++) {
      const a = getNumber(firstView, index * element.size + offset, scalar);
      const b = getNumber(secondView, index * element.size + offset, scalar);
      if (a === b || Object.is(a, b)) continue;
      difference.differing++;
      const gap = Math.abs(typeof a === "bigint" ? Number(a - BigInt(b)) : a - Number(b)) || Infinity;
      if (gap > difference.largest) Object.assign(difference, { largest: gap, index });
    }
  }
  return difference;
}
