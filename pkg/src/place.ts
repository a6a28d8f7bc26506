// The sides of a transfer, in the one form that the wasm module takes for buffers, rectangles and images.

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
