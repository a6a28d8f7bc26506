// Turns the settings of format 1 into steps and buffers. There, kernels shared the arguments that had one name.

import { columnsOf, elementOf, isInteger32, showNumber } from "../plan/element.js";
import { isMemory, type Kernel, type Parameter } from "../plan/kernel.js";
import {
  ADDRESSINGS,
  type ArgSettings,
  type BufferSettings,
  FILLS,
  FILTERS,
  MAX_STEPS,
  ORIGINS,
  type Sketch,
  type Step,
  VIEWS,
} from "./sketch.js";

type Settings = Record<string, string | undefined>;

const among = <Item extends string>(list: readonly Item[], text?: string) =>
  list.find((item) => item === text);
const words = (text: string) => text.split(/[\s,×]+/).filter(Boolean);

/** Commas and spaces always separated dimensions. */
function sizes(text?: string): string | undefined {
  return words(text?.replaceAll("x", " ") ?? "").join(" × ") || undefined;
}

/** A struct was its 32-bit words: a float if it had a point, and otherwise an integer. */
function members(parameter: Parameter, text: string): ArgSettings["members"] {
  const element = elementOf(parameter);
  const bytes = new DataView(new ArrayBuffer(element.size + 4));
  for (const [index, word] of words(text)
    .slice(0, Math.ceil(element.size / 4))
    .entries()) {
    const number = Number(word.replace(/^([^x]*)f$/i, "$1"));
    bytes[word.includes(".") ? "setFloat32" : "setInt32"](4 * index, number, true);
  }
  return element.members.map((member) => {
    const columns = columnsOf({ ...element, members: [member] });
    const numbers = columns.map(({ offset, scalar }) => showNumber(bytes, offset, scalar));
    return { name: member.name, value: numbers.join(", ") };
  });
}

function argument(parameter: Parameter, settings: Settings, isShared: boolean): ArgSettings {
  const { name, kind } = parameter;
  const field = (key: string) => settings[`${name}.${key}`];
  if (isMemory(parameter)) return { name, buffer: name };
  if (kind === "local") return { name, length: sizes(field("count")) };
  if (kind === "struct") return { name, members: members(parameter, field("value") ?? "0") };
  if (kind === "sampler") {
    return {
      name,
      filter: among(FILTERS, field("filter")),
      addressing: among(ADDRESSINGS, field("addressing")),
    };
  }
  const from = among(ORIGINS, field("from"));
  return {
    name,
    from: isShared && (from === "value" || from === "slider") ? "earlier" : from,
    value: field("value"),
    min: field("min"),
    max: field("max"),
  };
}

/** The last of the parameters that shared a buffer gave it its type. */
function buffer(parameter: Parameter, first: Parameter, settings: Settings): BufferSettings {
  const { name } = parameter;
  const element = elementOf(parameter);
  const view = settings.shown === name ? among(VIEWS, settings.view) : undefined;
  const keepsType =
    parameter.kind === "image" || (parameter.scalar && elementOf(first).name !== element.name);
  return {
    name,
    fill: among(FILLS, settings[`${name}.fill`]),
    length: sizes(settings[`${name}.count`]),
    type: keepsType ? element.name : undefined,
    view: view === "picture" && isInteger32(element) ? "packed" : view,
  };
}

export function applyFormat1({ format1, ...sketch }: Sketch, all: Kernel[]): Sketch {
  if (!format1) return sketch;
  const one = all.find(({ name }) => name === format1.kernel) ?? all[0];
  const kernels = all.filter((kernel) => format1.kernel === "*" || kernel === one).slice(0, MAX_STEPS);
  const parameters = kernels.flatMap(({ args }) => args);
  const firstOf = (parameter: Parameter) =>
    parameters.find(({ name }) => name === parameter.name) ?? parameter;
  const isShared = (parameter: Parameter) => {
    const first = firstOf(parameter);
    return first !== parameter && first.kind === parameter.kind && first.typeName === parameter.typeName;
  };
  const steps = kernels.map(({ name, args }): Step => {
    const local = format1[`${name}.local`];
    return {
      kernel: name,
      global: sizes(format1[`${name}.global`]),
      local: local === undefined ? undefined : (sizes(local) ?? "any"),
      args: args.map((parameter) => argument(parameter, format1, isShared(parameter))),
    };
  });
  const memories = new Map(parameters.filter(isMemory).map((parameter) => [parameter.name, parameter]));
  const buffers = [...memories.values()].map((parameter) => buffer(parameter, firstOf(parameter), format1));
  return { ...sketch, steps, buffers, shown: format1.shown };
}
