// The arguments of reads and writes, in all their forms.

import {
  type Canvas,
  canvasTarget,
  isCanvas,
  isPicture,
  isVideo,
  type Picture,
  pixelsOf,
  type Show,
  swapRedAndBlue,
  type Video,
} from "../browser/pictures.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { toBytes, toSize } from "./convert.js";
import { byteAt, encodeTransfer, pixelsAt, rectAt, rectSize, type Sizes } from "./endpoint.js";
import type { WebCLEvent } from "./event.js";
import { fail } from "./exception.js";
import { WebCLBuffer, WebCLImage, type WebCLMemoryObject } from "./memory.js";
import { expect } from "./resource.js";

/** How every command's arguments end: events to wait for, and a blank event for the command to take. */
export type Events = [waitList?: readonly WebCLEvent[] | null, event?: WebCLEvent | null];

type InBuffer = [buffer: WebCLBuffer, blocking: boolean, offset: number];
type InRect = [
  buffer: WebCLBuffer,
  blocking: boolean,
  bufferOrigin: Sizes,
  hostOrigin: Sizes,
  region: Sizes,
  bufferRowPitch: number,
  bufferSlicePitch: number,
];
type InImage = [image: WebCLImage, blocking: boolean, origin: Sizes, region: Sizes];
type Pitched = [hostRowPitch: number, hostSlicePitch: number, data: ArrayBufferView, ...events: Events];
type Rows = [hostRowPitch: number, data: ArrayBufferView, ...events: Events];

export type BufferRead = [...InBuffer, size: number, data: ArrayBufferView | Canvas, ...events: Events];
export type BufferWrite =
  | [...InBuffer, size: number, data: ArrayBufferView, ...events: Events]
  | [...InBuffer, picture: Picture, ...events: Events];
export type RectRead = [...InRect, ...Pitched] | [...InRect, canvas: Canvas, ...events: Events];
export type RectWrite = [...InRect, ...Pitched] | [...InRect, picture: Picture, ...events: Events];
export type ImageRead = [...InImage, ...Rows] | [...InImage, canvas: Canvas, ...events: Events];
export type ImageWrite =
  | [...InImage, ...Rows]
  | [...InImage, picture: Picture, ...events: Events]
  | [image: WebCLImage, blocking: boolean, video: Video, ...events: Events];

/** @internal This is the host's side of a transfer. */
export interface Host {
  bytes: Uint8Array;
  /** Only a picture has rows of its own. */
  rowPitch?: number;
  /** This runs when a read has succeeded, before anyone hears of that. */
  show?: Show;
}

/** @internal A read or write, with its memory object and its array checked. */
export interface Transfer {
  memory: WebCLMemoryObject;
  blocking: boolean;
  host: Host;
  events: unknown[];
  /** Converts the endpoints and the size. WebCL checks a command's events before these. */
  locate(): Float64Array;
}

/** The runtime tells whether arrays overlap by their offsets and these numbers. */
const spaces = new WeakMap<ArrayBufferLike, number>();
let lastSpace = 0;

/** @internal Gives the array as the wasm module takes it. */
export function lend({ bytes, show }: Host): { bytes: Uint8Array; space: number; onFilled?: Show } {
  const space = spaces.get(bytes.buffer) ?? ++lastSpace;
  spaces.set(bytes.buffer, space);
  return { bytes, space, onFilled: show };
}

/** Under `strict`, each of the `strides` must be a whole number of the array's elements. */
function array(context: WebCLContext, data: unknown, ...strides: unknown[]): Host {
  const bytes = toBytes(data as ArrayBufferView);
  const element = (data as Uint8Array).BYTES_PER_ELEMENT ?? 1;
  if (context.platform.strict && strides.some((stride) => Number(stride) % element !== 0)) {
    fail(
      "INVALID_VALUE",
      `sizes and host pitches must be multiples of the array's element, ${element} bytes`,
    );
  }
  return { bytes };
}

/** Gives nothing if `value` is no picture that this direction takes. */
function picture(context: WebCLContext, value: unknown, reads: boolean): Host | undefined {
  if (reads) {
    if (!isCanvas(value)) return undefined;
    const [bytes, show] = canvasTarget(context, value);
    return { bytes, show, rowPitch: 4 * value.width };
  }
  if (!isPicture(value)) return undefined;
  const { data, width } = pixelsOf(context, value);
  return { bytes: toBytes(data), rowPitch: 4 * width };
}

function asBgra({ bytes, rowPitch, show }: Host): Host {
  if (!show) return { rowPitch, bytes: swapRedAndBlue(bytes.slice()) };
  const showSwapped: Show = (runs) => {
    swapRedAndBlue(bytes);
    show(runs);
  };
  return { bytes, rowPitch, show: showSwapped };
}

/** @internal */
export function bufferTransfer(
  context: WebCLContext,
  reads: boolean,
  args: BufferRead | BufferWrite,
): Transfer {
  const [memory, blocking, offset, ...rest] = args;
  expect(memory, WebCLBuffer, context);
  const whole = reads ? undefined : picture(context, rest[0], false);
  const size = whole?.bytes.length ?? toSize(rest[0], "the size");
  const host =
    whole ?? (reads ? picture(context, rest[1], true) : undefined) ?? array(context, rest[1], size);
  const locate = () => encodeTransfer(byteAt(offset), byteAt(0), [size, 1, 1]);
  return { memory, blocking, host, events: rest.slice(whole ? 1 : 2), locate };
}

/** @internal */
export function rectTransfer(context: WebCLContext, reads: boolean, args: RectRead | RectWrite): Transfer {
  const [memory, blocking, origin, hostOrigin, region, rowPitch, slicePitch, ...rest] = args;
  expect(memory, WebCLBuffer, context);
  const [hostRowPitch, hostSlicePitch, data] = rest as Pitched;
  const host = picture(context, rest[0], reads) ?? array(context, data, hostRowPitch, hostSlicePitch);
  // WebCL 1.0 takes a picture as plain bytes here, with no rows of its own.
  const ownPitch = context.platform.strict ? 0 : host.rowPitch;
  const locate = () =>
    encodeTransfer(
      rectAt(origin, rowPitch, slicePitch),
      host.rowPitch ? rectAt(hostOrigin, ownPitch ?? 0, 0) : rectAt(hostOrigin, hostRowPitch, hostSlicePitch),
      rectSize(region),
    );
  return { memory, blocking, host, events: rest.slice(host.rowPitch ? 1 : 3), locate };
}

/** @internal */
export function imageTransfer(context: WebCLContext, reads: boolean, args: ImageRead | ImageWrite): Transfer {
  const [image, blocking, third, ...afterThird] = args;
  const { width, height, channelOrder } = expect(image, WebCLImage, context).format;
  const between = (given: Host, origin: Sizes, region: Sizes, rowPitch: number, events: unknown[]) => {
    const host = given.rowPitch && channelOrder === CL.BGRA ? asBgra(given) : given;
    const locate = () => {
      const [pixels, size] = pixelsAt(origin, region, context.platform.strict);
      if (host.rowPitch && image.pixelBytes !== 4) {
        fail(
          "INVALID_IMAGE_FORMAT_DESCRIPTOR",
          "only an image with four bytes to a pixel can exchange them with a picture",
        );
      }
      return encodeTransfer(pixels, rectAt([0, 0, 0], host.rowPitch ?? rowPitch, 0), size);
    };
    return { memory: image, blocking, host, events, locate };
  };
  if (!reads && isVideo(third)) {
    const frame = { bytes: toBytes(pixelsOf(context, third, [width, height]).data), rowPitch: 4 * width };
    return between(frame, [0, 0], [width, height], 0, afterThird);
  }
  const [, , origin, region, ...rest] = args as [...InImage, ...Rows];
  const host = picture(context, rest[0], reads) ?? array(context, rest[1], rest[0]);
  return between(host, origin, region, rest[0], rest.slice(host.rowPitch ? 1 : 2));
}
