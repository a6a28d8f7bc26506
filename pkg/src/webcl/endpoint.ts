// The two ends of a transfer, in the one form that the wasm module takes for buffers, rectangles and images.

import { EndpointKind } from "../../wasm/webcl.js";
import { toList, toSize, toSizes } from "./convert.js";

export type Sizes = ArrayLike<number>;

/** An extent counts pixels if an image takes part, and otherwise bytes, rows and slices. */
export type Extent = [number, number, number];

/** A pitch of zero means packed. */
export type Endpoint = [kind: number, ...origin: Extent, rowPitch: number, slicePitch: number];

/** @internal */
export function byteAt(offset: number): Endpoint {
  return [EndpointKind.Bytes, toSize(offset, "an offset"), 0, 0, 0, 0];
}

/** @internal */
export function rectAt(origin: Sizes, rowPitch: number, slicePitch: number): Endpoint {
  const start = toSizes(origin, 3, "an origin") as Extent;
  return [EndpointKind.Rect, ...start, toSize(rowPitch, "a row pitch"), toSize(slicePitch, "a slice pitch")];
}

/** @internal */
export function rectSize(region: Sizes): Extent {
  return toSizes(region, 3, "the region") as Extent;
}

/** @internal WebCL 1.0 has two dimensions. Outside `strict`, both lists may have three. */
export function pixelsAt(origin: Sizes, region: Sizes, strict: boolean): [Endpoint, Extent] {
  const length = !strict && toList(origin, "the origin").length === 3 ? 3 : 2;
  const [x = 0, y = 0, z = 0] = toSizes(origin, length, "the origin");
  const [columns = 1, rows = 1, slices = 1] = toSizes(region, length, "the region");
  return [
    [EndpointKind.Pixels, x, y, z, 0, 0],
    [columns, rows, slices],
  ];
}

/** @internal */
export function encodeTransfer(first: Endpoint, second: Endpoint, size: Extent): Float64Array {
  return Float64Array.of(...first, ...second, ...size);
}
