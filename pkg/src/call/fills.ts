// The parts of JavaScript's memory that calls have yet to fill.

import type { HostArray } from "./host.js";

/** `done` is absent once the call has ended. */
interface Filler {
  done?: Promise<void>;
}

interface Fill {
  start: number;
  end: number;
  filler: Filler;
}

interface Space {
  /** These are in order and do not overlap. Each names the last call that fills its range. */
  fills: Fill[];
  unfinished: number;
}

const spaces = new WeakMap<object, Space>();

/** Gives the position of the first fill that passes a test which all later ones pass too. */
function search(fills: Fill[], passes: (fill: Fill) => boolean): number {
  let low = 0;
  let high = fills.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(fills[middle] as Fill)) high = middle;
    else low = middle + 1;
  }
  return low;
}

function overlapping(fills: Fill[], { start, end }: HostArray): [from: number, to: number] {
  return [search(fills, (fill) => fill.end > start), search(fills, (fill) => fill.start >= end)];
}

/** @internal Gives the calls that have yet to fill some of an array. */
export function fillersOf(array: HostArray): Promise<void>[] {
  const fills = spaces.get(array.space)?.fills ?? [];
  return fills.slice(...overlapping(fills, array)).flatMap(({ filler }) => filler.done ?? []);
}

/** @internal Notes that an array is to be filled by a call, which waits for all of the array's earlier fillers. */
export function expectFill(array: HostArray, done: Promise<void>): void {
  const space = spaces.get(array.space) ?? { fills: [], unfinished: 0 };
  spaces.set(array.space, space);
  const { fills } = space;
  const { start, end } = array;
  const [from, to] = overlapping(fills, array);
  const first = fills[from];
  const last = fills[to - 1];
  const filler: Filler = { done };
  const replacements = [{ start, end, filler }];
  if (first && first.start < start) replacements.unshift({ ...first, end: start });
  if (last && last.end > end) replacements.push({ ...last, start: end });
  fills.splice(from, to - from, ...replacements);

  space.unfinished++;
  const finish = () => {
    filler.done = undefined;
    if (--space.unfinished === 0) spaces.delete(array.space);
  };
  done.then(finish, finish);
}
