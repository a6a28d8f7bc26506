// Turns the form's text into a launch.

import type { ArgInfo, TranslatedKernel, Value } from "webcl-wgpu";
import { type Element, isFloat, type Upload } from "./arrays.js";
import { isMemory, parameters } from "./defaults.js";
import type { Settings } from "./sketch.js";

export interface Launch {
  name: string;
  global: number[];
  local: number[];
}

export interface Memory {
  arg: ArgInfo;
  element: Element;
  /** A pattern's name, or a file. */
  fill: string | Upload;
  bytes: number;
  /** Width, height and depth. */
  sides: [number, number, number];
}

export interface Plan {
  source: string;
  options: string;
  launches: Launch[];
  memories: Memory[];
}

/** What changes from frame to frame. */
export interface Moment {
  time: number;
  frame: number;
  mouse: [number, number];
}

export type Values = Record<string, Value | { filter: string; addressing: string }>;

/** With no local size, a device takes no more work-items than this. */
const LARGEST_CHOSEN_GROUP = 256;

const product = (sizes: number[]) => sizes.reduce((all, size) => all * size, 1);
const words = (text = "") => text.split(/[\s,×]+/).filter(Boolean);

export function sizes(text: string | undefined, what: string): number[] {
  const list = words(text?.replaceAll("x", " ")).map(Number);
  if (list.length > 3 || !list.every((size) => Number.isSafeInteger(size) && size > 0)) {
    throw new Error(`The ${what} must be up to three positive whole numbers, not “${text}”.`);
  }
  return list;
}

function launches(kernels: TranslatedKernel[], settings: Settings): Launch[] {
  return kernels.map(({ name }) => ({
    name,
    global: sizes(settings[`${name}.global`], "global size"),
    local: sizes(settings[`${name}.local`], "local size"),
  }));
}

/** Of the first launch with several dimensions. */
function sidesOf(list: Launch[]): [number, number, number] {
  const [width = 1, height = 1, depth = 1] =
    (list.find(({ global }) => global.length > 1) ?? list[0])?.global ?? [];
  return [width, height, depth];
}

function elementOf({ kind, scalar, lanes = 1 }: ArgInfo): Element {
  return kind === "image" ? { scalar: "uchar", lanes: 4 } : { scalar: scalar ?? "float", lanes };
}

export function makePlan(
  source: string,
  kernels: TranslatedKernel[],
  settings: Settings,
  uploads: Map<string, Upload>,
): Plan {
  const list = launches(kernels, settings);
  const memories = parameters(kernels)
    .filter(isMemory)
    .map((arg): Memory => {
      const users = list.filter((_, at) => kernels[at]?.args.some(({ name }) => name === arg.name));
      const given = sizes(settings[`${arg.name}.count`], `length of ${arg.name}`);
      const count =
        given.length > 0 ? product(given) : Math.max(...users.map(({ global }) => product(global)));
      const name = settings[`${arg.name}.fill`] ?? "";
      const fill = name === "file" ? uploads.get(arg.name) : name;
      if (fill === undefined)
        throw new Error(`Choose a file for ${arg.name}. Links and drafts do not hold files.`);
      const own =
        typeof fill === "object" && fill.kind === "picture" ? [fill.pixels.width, fill.pixels.height] : given;
      const sides = own.length > 1 ? sidesOf([{ name, global: own, local: [] }]) : sidesOf(list);
      return { arg, element: elementOf(arg), fill, bytes: count * (arg.size ?? 4), sides };
    });
  return {
    source,
    options: `${settings.options} ${settings.sanitize ? "-cl-sanitize" : ""}`,
    launches: list,
    memories,
  };
}

function numbers(
  { name, scalar = "int", lanes = 1 }: ArgInfo,
  text: string | undefined,
): (number | bigint)[] {
  const list = words(text).map((word) => {
    if (/^(-?\d+|0x[\da-f]+)$/i.test(word) && !isFloat(scalar)) return BigInt(word);
    const number = Number(word.replace(/^(-?)inf$/i, "$1Infinity").replace(/^([^x]*)f$/i, "$1"));
    if (Number.isNaN(number) && !/^nan$/i.test(word))
      throw new Error(`The value of ${name}, “${word}”, is not a number.`);
    return number;
  });
  return list.length === 1 ? Array(lanes).fill(list[0]) : list;
}

/** Four bytes for each word: a float if it has a point, or else an integer. */
function record(arg: ArgInfo, text: string | undefined): ArrayBuffer {
  const view = new DataView(new ArrayBuffer(Math.max(arg.size ?? 0, 4 * words(text).length)));
  for (const [at, word] of words(text).entries()) {
    view[word.includes(".") ? "setFloat32" : "setInt32"](4 * at, Number(numbers(arg, word)[0]), true);
  }
  return view.buffer.slice(0, arg.size);
}

/** For each kernel, the arguments that are not memory. */
export function makeValues(
  kernels: TranslatedKernel[],
  settings: Settings,
  { time, frame, mouse }: Moment,
): Values[] {
  const list = launches(kernels, settings);
  const [width, height] = sidesOf(list);
  return kernels.map(({ args }, at) => {
    const { global = [], local = [] } = list[at] ?? {};
    const live: Record<string, number | number[]> = { time, frame, width, height, count: product(global) };
    live.mouse = [mouse[0] * width, mouse[1] * height];
    const present = (arg: ArgInfo) => {
      const field = (name: string) => settings[`${arg.name}.${name}`] ?? "";
      if (arg.kind === "sampler") return { filter: field("filter"), addressing: field("addressing") };
      if (arg.kind === "struct") return record(arg, field("value"));
      if (arg.kind === "local")
        return (
          (arg.size ?? 1) *
          product(
            field("count")
              ? sizes(field("count"), `length of ${arg.name}`)
              : local.length > 0
                ? local
                : [LARGEST_CHOSEN_GROUP],
          )
        );
      const now = Object.hasOwn(live, field("from")) ? [live[field("from")] ?? 0].flat() : undefined;
      return numbers(
        arg,
        now?.map(isFloat(arg.scalar ?? "int") ? Number : Math.floor).join() ?? field("value"),
      );
    };
    return Object.fromEntries(args.filter((arg) => !isMemory(arg)).map((arg) => [arg.name, present(arg)]));
  });
}
