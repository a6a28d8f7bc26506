// The host memory that reads have yet to fill. A write copies its data at once, so it cannot come from there.

import type * as wasm from "../wasm/webcl.js";
import { fail } from "./exception.js";
import type { Extent, Place } from "./place.js";

type Span = [start: number, end: number];

const pending = new WeakMap<ArrayBufferLike, Set<Span>>();

/** From the first byte of a transfer to its last, within the array's `ArrayBuffer`. */
function span(host: ArrayBufferView, place: Place, size: Extent): Span {
  const [x = 0, y = 0, z = 0, rowPitch, slicePitch] = place;
  const [bytes = 0, rows = 1, slices = 1] = size;
  const row = rowPitch || bytes;
  const slice = slicePitch || row * rows;
  const start = host.byteOffset + x + y * row + z * slice;
  return [start, start + (slices - 1) * slice + (rows - 1) * row + bytes];
}

/** @internal Marks part of an array as unfilled until `read` ends. */
export function noteRead(read: wasm.Event, host: ArrayBufferView, place: Place, size: Extent): void {
  const spans = pending.get(host.buffer) ?? new Set();
  const unfilled = span(host, place, size);
  pending.set(host.buffer, spans.add(unfilled));
  const forget = () => spans.delete(unfilled);
  read.wait().then(forget, forget);
}

/** @internal Fails if a read has yet to fill any of this part of an array. */
export function checkFilled(host: ArrayBufferView, place: Place, size: Extent): void {
  const [start, end] = span(host, place, size);
  for (const [from, to] of pending.get(host.buffer) ?? []) {
    if (Math.max(start, from) < Math.min(end, to))
      fail("INVALID_OPERATION", "a read has yet to fill this array: await the read first");
  }
}
