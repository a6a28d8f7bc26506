// A buffer's numbers as the lines of a plot.

import { type Column, columnCount, columnsOf, getNumber, viewOf } from "../plan/element.js";
import type { Bytes, Memory } from "../plan/plan.js";

const MAX_LINES = 8;
const MAX_BINS = 1000;

export interface Series {
  indices: number[];
  /** A null is a gap, where a value is NaN or infinite. */
  lines: { label: string; values: (number | null)[] }[];
  gaps: number;
  /** So many columns have no line. */
  omitted: number;
}

/** Where elements share a bin, it has three points: their least, their greatest, and any gap. */
export function toSeries({ name, element }: Memory, bytes: Bytes): Series {
  const view = viewOf(bytes);
  const count = bytes.length / element.size;
  const width = count <= 3 * MAX_BINS ? 1 : Math.ceil(count / MAX_BINS);
  const starts = Array.from({ length: Math.ceil(count / width) }, (_, bin) => bin * width);
  let gaps = 0;

  function points(start: number, { offset, scalar }: Column): (number | null)[] {
    const gapsBefore = gaps;
    let least = Infinity;
    let most = -Infinity;
    for (let index = start; index < Math.min(start + width, count); index++) {
      const value = Number(getNumber(view, index * element.size + offset, scalar));
      if (Number.isFinite(value)) {
        least = Math.min(least, value);
        most = Math.max(most, value);
      } else gaps++;
    }
    const all = least > most ? [null, null, null] : [least, most, gaps > gapsBefore ? null : most];
    return width === 1 ? all.slice(0, 1) : all;
  }

  const lines = columnsOf(element, MAX_LINES).map((column) => ({
    label: column.label || name,
    values: starts.flatMap((start) => points(start, column)),
  }));
  const within = width === 1 ? [0] : [0, Math.floor(width / 2), width - 1];
  const indices = starts.flatMap((start) => within.map((offset) => Math.min(start + offset, count - 1)));
  return { indices, lines, gaps, omitted: columnCount(element) - lines.length };
}
