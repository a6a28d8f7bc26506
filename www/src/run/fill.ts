// The bytes that a buffer starts with.

import { columnCount, columnsOf, isFloat, isInteger32, setNumber, viewOf } from "../plan/element.js";
import { product } from "../plan/parse.js";
import { type Bytes, byteLength, type Memory } from "../plan/plan.js";
import { landscape } from "./landscape.js";
import { checkPicture } from "./picture.js";

/** This gives the number with an index among all of the buffer's, for a float or for an integer. */
type Generator = (index: number, isFraction: boolean) => number;

/** The noise is the same on every run, from 0 up to 1. */
function noise(index: number): number {
  const mixed = Math.imul(index + 1, 0x9e3779b9);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  return (Math.imul(again ^ (again >>> 13), 0xc2b2ae35) >>> 8) / 2 ** 24;
}

/** Floats run from 0 to 1. A pixel of one number is grey or, in a 32-bit integer, packed RGBA. */
function picture(memory: Memory): Generator {
  const { element } = memory;
  const { width, height, depth } = checkPicture(memory);
  const { data } = landscape(width, height);
  const packed = new Uint32Array(data.buffer);
  const channels = depth * columnCount(element);
  if (channels === 1 && isInteger32(element)) return (index) => packed[index] ?? 0;
  const sample = (pixel: number, channel: number) => data[4 * pixel + (channel % 4)] ?? 0;
  const grey = (pixel: number) =>
    Math.round(0.299 * sample(pixel, 0) + 0.587 * sample(pixel, 1) + 0.114 * sample(pixel, 2));
  return (index, isFraction) => {
    const level = channels === 1 ? grey(index) : sample(Math.floor(index / channels), index % channels);
    return isFraction ? level / 255 : level;
  };
}

function generatorOf(memory: Memory): Generator {
  const total = product(memory.shape) * columnCount(memory.element);
  switch (memory.fill) {
    case "range":
      return (index) => index;
    case "random":
      return (index, isFraction) => (isFraction ? 1 : 256) * noise(index);
    case "wave":
      return (index, isFraction) => (isFraction ? 1 : 100) * Math.sin((4 * Math.PI * index) / total);
    case "picture":
      return picture(memory);
    default:
      return () => 1;
  }
}

/** Zeros need no bytes. */
export function initialBytes(memory: Memory): Bytes | undefined {
  const { fill, element } = memory;
  if (fill === "zeros") return undefined;
  if (typeof fill !== "string") return fill;
  const generate = generatorOf(memory);
  const columns = columnsOf(element).map((column) => ({ ...column, isFraction: isFloat(column.scalar) }));
  const bytes = new Uint8Array(byteLength(memory));
  const view = viewOf(bytes);
  let index = 0;
  for (let start = 0; start < bytes.length; start += element.size) {
    for (const { offset, scalar, isFraction } of columns) {
      setNumber(view, start + offset, scalar, generate(index++, isFraction));
    }
  }
  return bytes;
}
