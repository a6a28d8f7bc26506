// Guesses a launch from kernels' signatures, so that a pasted kernel runs as it is.

import type { ArgInfo, TranslatedKernel } from "webcl-wgpu";
import { isFloat } from "./arrays.js";
import type { Settings } from "./sketch.js";

/** The setting of `kernel` that runs them all, in order. */
export const ALL = "*";

export interface Parameter extends ArgInfo {
  isWritten: boolean;
}

export function chosen(kernels: TranslatedKernel[], { kernel }: Settings): TranslatedKernel[] {
  return kernel === ALL
    ? kernels
    : kernels
        .filter(({ name }) => name === kernel)
        .concat(kernels)
        .slice(0, 1);
}

/** Kernels share the arguments that have one name. */
export function parameters(kernels: TranslatedKernel[]): Parameter[] {
  const found = new Map<string, Parameter>();
  for (const { args, layout } of kernels) {
    const written = layout.bindings.flatMap((binding) =>
      binding.content === "buffer" ? binding.written : [],
    );
    for (const [index, arg] of args.entries()) {
      found.set(arg.name, {
        ...arg,
        isWritten: written.includes(index) || Boolean(found.get(arg.name)?.isWritten),
      });
    }
  }
  return [...found.values()];
}

export const isMemory = ({ kind }: ArgInfo): boolean => kind === "buffer" || kind === "image";
const isOutput = ({ name }: ArgInfo) => /out|dst|dest|result|pixels|sum|hist|bins/i.test(name);
const isPixel = ({ kind, scalar, lanes }: ArgInfo) =>
  kind === "image" || (lanes === 4 && /uchar|float/.test(scalar ?? ""));

function origin({ name, scalar = "int", lanes }: ArgInfo, isFlat: boolean): string {
  if (isFloat(scalar))
    return lanes === 2 && /mouse/i.test(name)
      ? "mouse"
      : lanes === 1 && /^(t|time)$/i.test(name)
        ? "time"
        : "value";
  if (lanes !== 1) return "value";
  if (/^frame$/i.test(name)) return "frame";
  if (/^(w|n_?x|n?cols|columns)$|width/i.test(name)) return "width";
  if (/^(h|n_?y|n?rows)$|height/i.test(name)) return "height";
  return /^(n[ijk]?|m)$|^num|count|size|len/i.test(name) ? (isFlat ? "count" : "width") : "value";
}

/** The highest dimension whose ids a shader uses, counted from 0. */
export function lastAxis(wgsl: string): number {
  return /_id\.z\b/.test(wgsl) ? 2 : Number(/_id\.y\b/.test(wgsl));
}

/** `given`, with a value for each field that these kernels' form has, and no other. */
export function complete(given: Settings, all: TranslatedKernel[], source: string): Settings {
  const kernels = chosen(all, given);
  const guess: Settings = { kernel: kernels[0]?.name ?? "", options: "", sanitize: "" };
  let isFlat = true;
  for (const { name, wgsl, layout } of kernels) {
    const dimensions = lastAxis(wgsl);
    const isRequired = /reqd_work_group_size/.test(source);
    const needsGroups =
      isRequired || /local_id|group_id|get_local_size/.test(wgsl + source) || layout.localArgs.length > 0;
    const local = isRequired
      ? layout.localSize.slice(0, dimensions + 1)
      : ([[64], [16, 16], [4, 4, 4]][dimensions] ?? []);
    const global = local.map((side) => side * Math.ceil(([1024, 256, 32][dimensions] ?? 1) / side));
    Object.assign(guess, {
      [`${name}.global`]: global.join(", "),
      [`${name}.local`]: needsGroups ? local.join(", ") : "",
    });
    isFlat &&= dimensions === 0;
  }
  const list = parameters(kernels);
  const written = list.filter(({ isWritten }) => isWritten);
  const shown = written.findLast(isOutput) ?? written.at(-1) ?? list.find(isMemory);
  Object.assign(guess, {
    shown: shown?.name ?? "",
    view: shown && isPixel(shown) && !isFlat ? "picture" : "table",
  });
  for (const arg of list) {
    const isBlank = arg.isWritten && (isOutput(arg) || arg.kind === "image");
    const fields: Settings = {
      buffer: { fill: isBlank ? "zeros" : isPixel(arg) && !isFlat ? "picture" : "range", count: "" },
      image: { fill: isBlank ? "zeros" : "picture" },
      local: { count: "" },
      sampler: { filter: "nearest", addressing: "clamp to edge" },
      struct: { value: "0" },
      value: {
        from: origin(arg, isFlat),
        value: "1",
        min: "0",
        max: isFloat(arg.scalar ?? "int") ? "2" : "100",
      },
    }[arg.kind];
    for (const [field, value] of Object.entries(fields)) guess[`${arg.name}.${field}`] = value;
  }
  const settings = Object.fromEntries(
    Object.entries(guess).map(([key, value]) => [key, given[key] ?? value]),
  );
  if (!all.some(({ name }) => name === settings.kernel) && settings.kernel !== ALL)
    settings.kernel = guess.kernel ?? "";
  if (!list.some((arg) => isMemory(arg) && arg.name === settings.shown))
    Object.assign(settings, { shown: guess.shown, view: guess.view });
  return settings;
}
