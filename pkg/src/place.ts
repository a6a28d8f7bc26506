// The sides of a transfer, in the one form that the wasm module takes for buffers, rectangles and images.

import { toSize, toSizes } from "./convert.js";

/** An origin in bytes, rows and slices, then the row and slice pitches, of which zero means packed. */
export type Place = Float64Array;

/** Bytes in a row, rows, and slices. */
export type Extent = Float64Array;

export function place([x = 0, y = 0, z = 0]: number[] = [], rowPitch = 0, slicePitch = 0): Place {
  return Float64Array.of(x, y, z, rowPitch, slicePitch);
}

export function extent([bytes = 1, rows = 1, slices = 1]: number[]): Extent {
  return Float64Array.of(bytes, rows, slices);
}

/** The bytes that a rectangle covers, each run from its start to its end. */
export function* runs(place: Place, size: Extent): Generator<[number, number]> {
  const [x = 0, y = 0, z = 0, rowPitch, slicePitch] = place;
  const [bytes = 0, rows = 1, slices = 1] = size;
  const row = rowPitch || bytes;
  const [count, length] = row === bytes ? [1, bytes * rows] : [rows, bytes];
  for (let slice = z; slice < z + slices; slice++) {
    for (let run = 0; run < count; run++) {
      const start = x + (y + run) * row + slice * (slicePitch || row * rows);
      yield [start, start + length];
    }
  }
}

export function byteAt(offset: number): Place {
  return place([toSize(offset, "an offset")]);
}

export function rectAt(origin: ArrayLike<number>, rowPitch: number, slicePitch: number): Place {
  return place(
    toSizes(origin, 3, "an origin"),
    toSize(rowPitch, "a row pitch"),
    toSize(slicePitch, "a slice pitch"),
  );
}

export function rectSize(region: ArrayLike<number>): Extent {
  return extent(toSizes(region, 3, "the region"));
}
