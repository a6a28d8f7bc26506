// A plan is a sketch with every guess made and every number read. It is all that a worker or an export needs.

import type { ImageType } from "webcl-wgpu";
import type { ADDRESSINGS, Device, FILTERS, Fill } from "../sketch/sketch.js";
import { columnCount, type ElementType, firstScalar, isFloat, type Numeric } from "./element.js";
import { product } from "./parse.js";

export type Bytes = Uint8Array<ArrayBuffer>;
export type Pattern = Exclude<Fill, "values" | "file">;

export interface Plan {
  source: string;
  options: string;
  device: Device;
  /** One work-group may take so many seconds. */
  budget: number;
  /** The whole list of steps runs so many times. */
  rounds: number;
  steps: Launch[];
  memories: Memory[];
}

export interface Launch {
  kernel: string;
  global: number[];
  /** With no local size, the device chooses. */
  local?: number[];
  repeats: number;
  args: Argument[];
}

/** A buffer or an image. */
export interface Memory {
  name: string;
  element: ElementType;
  /** This counts elements, outermost first, as NumPy does. */
  shape: number[];
  fill: Pattern | Bytes;
  /** As a picture, the memory has so many pixels, of so many elements each. */
  picture: { width: number; height: number; depth: number };
  /** The integers of a normalised image stand for fractions. */
  image?: { type: ImageType; isNormalised: boolean };
  /** Some input is a picture with more than 8 bits in a sample. */
  isDeep: boolean;
}

export type Argument =
  | { kind: "memory"; name: string }
  | { kind: "local"; bytes: number }
  | {
      kind: "sampler";
      filter: (typeof FILTERS)[number];
      addressing: (typeof ADDRESSINGS)[number];
      isNormalised: boolean;
    }
  | { kind: "value"; element: ElementType; numbers: Numeric[] }
  | { kind: "moment"; element: ElementType; from: keyof Moment; sides: number[] }
  | { kind: "counter"; element: ElementType; from: "repeat" | "round" };

/** This changes from frame to frame. The mouse runs from 0 to 1 across the picture. */
export interface Moment {
  time: number;
  frame: number;
  mouse: [number, number];
}

/** A slow frame moves the time on by no more than a quarter of a second. */
export const timeAfter = ({ time }: Moment, milliseconds: number): number =>
  time + Math.min(milliseconds / 1000, 0.25);

export const byteLength = ({ element, shape }: Memory): number => element.size * product(shape);

export function takes({ steps }: Plan, ...origins: (keyof Moment)[]): boolean {
  return steps.some(({ args }) => args.some((arg) => arg.kind === "moment" && origins.includes(arg.from)));
}

export function numbersAt(moment: Moment, arg: Argument & { kind: "moment" }): number[] {
  const { element, from, sides } = arg;
  const numbers: number[] =
    from === "mouse"
      ? moment.mouse.map((share, axis) => share * (sides[axis] ?? 1))
      : Array(columnCount(element)).fill(moment[from]);
  return isFloat(firstScalar(element)) ? numbers : numbers.map(Math.floor);
}
