// Buffers' contents on the host: patterns, and conversions from files.

import type { ScalarName } from "webcl-wgpu";

/** What a buffer holds. A three-lane element has room for four. */
export interface Element {
  scalar: ScalarName;
  lanes: number;
}

/** A file's numbers in C order, or its bytes as they are. */
export type Upload =
  | { kind: "numbers"; values: (number | bigint)[] | Float64Array; shape: number[] }
  | { kind: "picture"; pixels: ImageData }
  | { kind: "bytes"; bytes: Uint8Array<ArrayBuffer> };

export type Numbers = ArrayBufferView<ArrayBuffer> & { length: number; [index: number]: number | bigint };
type Maker = { BYTES_PER_ELEMENT: number; new (from: number): Numbers; new (from: ArrayBuffer): Numbers };

const ARRAYS = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
  half: (globalThis as { Float16Array?: unknown }).Float16Array,
  float: Float32Array,
  double: Float64Array,
} as Record<ScalarName, Maker | undefined>;

export function arrayOf(scalar: ScalarName): Maker {
  const type = ARRAYS[scalar];
  if (!type) throw new Error("This browser has no Float16Array, so the playground cannot show halves.");
  return type;
}

export const isFloat = (scalar: ScalarName): boolean => ["half", "float", "double"].includes(scalar);
export const strideOf = ({ lanes }: Element): number => (lanes === 3 ? 4 : lanes);
/** As a picture, such an integer is four bytes of RGBA. */
export const isPacked = ({ scalar, lanes }: Element): boolean =>
  lanes === 1 && (scalar === "uint" || scalar === "int");

/** `value` is told the index among all lanes, without padding. */
function generate(element: Element, count: number, value: (at: number) => number | bigint): Numbers {
  const { scalar, lanes } = element;
  const [stride, isWide] = [strideOf(element), scalar.endsWith("long")];
  const array = new (arrayOf(scalar))(count * stride);
  for (let at = 0; at < count * lanes; at++) {
    const number = value(at);
    array[Math.floor(at / lanes) * stride + (at % lanes)] =
      typeof number === "bigint"
        ? isWide
          ? number
          : Number(number)
        : isWide
          ? BigInt(Math.trunc(number) || 0)
          : number;
  }
  return array;
}

/** The same on every run, from 0 up to 1. */
function noise(at: number): number {
  const mixed = Math.imul(at + 1, 0x9e3779b9);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  return (Math.imul(again ^ (again >>> 13), 0xc2b2ae35) >>> 8) / 2 ** 24;
}

export function pattern(name: string, element: Element, count: number): Numbers {
  const scale = isFloat(element.scalar) ? 1 : 256;
  const patterns: Record<string, (at: number) => number> = {
    ones: () => 1,
    range: (at) => at,
    random: (at) => scale * noise(at),
    wave: (at) => (scale === 1 ? 1 : 100) * Math.sin((4 * Math.PI * at) / (count * element.lanes)),
  };
  return generate(element, name in patterns ? count : 0, patterns[name] ?? (() => 0));
}

/** Floats run from 0 to 1, and a single lane is grey. */
function fromPicture({ data, width, height }: ImageData, element: Element): ArrayBufferView<ArrayBuffer> {
  if (isPacked(element)) return data;
  const [{ lanes }, scale] = [element, isFloat(element.scalar) ? 255 : 1];
  const channel = (pixel: number, lane: number) => data[4 * pixel + (lane % 4)] ?? 0;
  const grey = (at: number) =>
    Math.round(0.299 * channel(at, 0) + 0.587 * channel(at, 1) + 0.114 * channel(at, 2));
  return generate(
    element,
    width * height,
    (at) => (lanes === 1 ? grey(at) : channel(Math.floor(at / lanes), at % lanes)) / scale,
  );
}

export function fromUpload(upload: Upload, element: Element): ArrayBufferView<ArrayBuffer> {
  if (upload.kind === "bytes") return upload.bytes;
  if (upload.kind === "picture") return fromPicture(upload.pixels, element);
  const [{ values }, { scalar, lanes }] = [upload, element];
  if (values.length % lanes !== 0)
    throw new Error(`its ${values.length} numbers do not make elements of ${lanes}`);
  const array = generate(element, values.length / lanes, (at) => values[at] ?? 0);
  const stored = (at: number) => array[Math.floor(at / lanes) * strideOf(element) + (at % lanes)];
  const lost = isFloat(scalar) ? -1 : values.findIndex((value, at) => String(stored(at)) !== String(value));
  if (lost >= 0) throw new Error(`${scalar} cannot hold its number ${values[lost]}`);
  return array;
}

/** Opaque RGBA. */
export function toPicture(numbers: Numbers, element: Element, width: number, height: number): ImageData {
  const packed = isPacked(element);
  const from = packed ? new Uint8Array(numbers.buffer) : numbers;
  const [stride, lanes] = packed ? [4, 4] : [strideOf(element), element.lanes];
  const [picture, scale] = [new ImageData(width, height).data.fill(255), isFloat(element.scalar) ? 255 : 1];
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let channel = 0; channel < 3; channel++) {
      picture[4 * pixel + channel] = scale * Number(from[pixel * stride + Math.min(channel, lanes - 1)] ?? 0);
    }
  }
  return new ImageData(picture, width);
}
