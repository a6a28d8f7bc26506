// Works out what a sketch means for its kernels: the rows of the form, and the plan to run.

import type { Contents } from "../files/contents.js";
import type { Device, Sketch, View } from "../sketch/sketch.js";
import { type SettledArgument, settleArgument } from "./arguments.js";
import { type BoundBuffer, type BoundStep, bind } from "./binding.js";
import { columnCount, type ElementType, firstScalar, isFloat, sizeOf, vectorOf } from "./element.js";
import { Form, LABELS } from "./form.js";
import { isOutput, isPixel } from "./guess.js";
import type { Kernel } from "./kernel.js";
import { parseCount, quote, showSizes } from "./parse.js";
import { byteLength, type Launch, type Memory, type Plan } from "./plan.js";
import { pictureOf } from "./shape.js";
import { type Sizes, type StepSizes, settleSizes } from "./sizes.js";

export const DEFAULT_BUDGET = 60;
export const MAX_BYTES = 1 << 30;

export interface SettledStep extends BoundStep {
  sizes?: StepSizes;
  args: SettledArgument[];
}

export interface SettledBuffer extends BoundBuffer {
  memory: Memory;
  guessedView: View;
  notes: string[];
}

export interface Setup {
  steps: SettledStep[];
  buffers: SettledBuffer[];
  /** This buffer is shown unless the user has chosen one. */
  output?: string;
  form: Form;
  /** The plan is fit to run only if the form has no faults. */
  plan: Plan;
}

/** Gives what a buffer's file or typed values hold, or why they cannot be read. It gives nothing until then. */
export type FindContents = (buffer: BoundBuffer) => Contents | Error | undefined;

function parseBudget(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new Error(`${quote(text)} is not a number above 0`);
}

/** Like `webcl run`, this gives an image of zeros channels that keep what the inputs hold. */
function outputPixel({ parameter, element }: BoundBuffer, inputs: Contents[]): ElementType {
  if (parameter.pixelType === "signed") return vectorOf("int", 4);
  if (parameter.pixelType === "unsigned") return vectorOf("uint", 4);
  const channels = inputs
    .filter(({ isImage, isDeep }) => isImage || isDeep)
    .map(({ element }) => firstScalar(element));
  if (channels.some((scalar) => isFloat(scalar) || sizeOf(scalar) > 2)) return vectorOf("float", 4);
  const wide = channels.find((scalar) => sizeOf(scalar) === 2);
  return wide ? vectorOf(wide, 4) : element;
}

function checkImage({ settings, parameter }: BoundBuffer, element: ElementType, form: Form): void {
  const scalar = firstScalar(element);
  const channels = {
    float: ["uchar", "char", "ushort", "short", "half", "float"],
    signed: ["char", "short", "int"],
    unsigned: ["uchar", "ushort", "uint"],
  }[parameter.pixelType ?? "float"];
  const fits = parameter.pixelType ? channels.includes(scalar) : sizeOf(scalar) < 8;
  if (fits && [1, 2, 4].includes(columnCount(element))) return;
  form.faults.set(
    LABELS.type(settings.name),
    `this image takes 1, 2 or 4 channels of ${channels.join(", ")}`,
  );
}

function settleBuffer(
  buffer: BoundBuffer,
  sizes: Sizes,
  all: Map<BoundBuffer, Contents>,
  form: Form,
): SettledBuffer {
  const { settings, parameter, fill } = buffer;
  const { name } = settings;
  const contents = all.get(buffer);
  const inputs = [...all.values()];
  const array = sizes.arrays.get(buffer) ?? { element: buffer.element, shape: [1] };
  const isGiven = fill === "file" || fill === "values";
  const element =
    parameter.imageType && fill === "zeros" && !settings.type ? outputPixel(buffer, inputs) : array.element;
  const memory: Memory = {
    name,
    element,
    shape: array.shape,
    fill: contents?.bytes ?? (isGiven ? "zeros" : fill),
    picture: pictureOf({ element, shape: array.shape }, sizes.sides),
    isDeep: inputs.some(({ isDeep }) => isDeep),
  };
  if (parameter.imageType) {
    checkImage(buffer, element, form);
    const isSmall = !isFloat(firstScalar(element)) && sizeOf(firstScalar(element)) <= 2;
    memory.image = {
      type: parameter.imageType,
      isNormalised: isSmall && (parameter.pixelType ?? "float") === "float",
    };
  }
  if (!isGiven && !(settings.fill && settings.length?.trim())) {
    form.guesses.push(`${name} has ${showSizes(memory.shape.toReversed())} elements, of ${fill}`);
  }
  const holdsPixels = memory.image || isPixel(element) || inputs.some(({ isPicture }) => isPicture);
  const guessedView = holdsPixels && memory.shape.length > 1 ? "picture" : "table";
  return { ...buffer, memory, guessedView, notes: contents?.notes ?? [] };
}

/** A page that takes more memory than the browser allows is closed, with no way to catch that. */
function checkRoom(buffers: SettledBuffer[], form: Form): void {
  let total = 0;
  for (const { memory } of buffers) {
    total += byteLength(memory);
    if (total > MAX_BYTES) {
      form.faults.set(
        LABELS.length(memory.name),
        `the playground's buffers hold at most ${MAX_BYTES >> 20} MB together`,
      );
      return;
    }
  }
}

function guessOutput(steps: SettledStep[]): string | undefined {
  const memories = steps.flatMap(({ args }) =>
    args.flatMap(({ parameter, argument }) =>
      argument.kind === "memory" ? { parameter, name: argument.name } : [],
    ),
  );
  const written = memories.filter(({ parameter }) => parameter.isWritten);
  return (written.findLast(({ parameter }) => isOutput(parameter)) ?? written.at(-1) ?? memories[0])?.name;
}

export function setUp(sketch: Sketch, kernels: Kernel[], device: Device, find: FindContents): Setup {
  const form = new Form();
  const binding = bind(sketch, kernels, form);
  const contents = new Map<BoundBuffer, Contents>();
  for (const buffer of binding.buffers) {
    const found = find(buffer);
    if (found instanceof Error) form.faults.set(LABELS.fill(buffer.settings.name), found.message);
    else if (found) contents.set(buffer, found);
  }
  const sizes = settleSizes(binding, (buffer) => contents.get(buffer), form);

  const steps: SettledStep[] = [];
  const launches: Launch[] = [];
  for (const step of binding.steps) {
    const own = sizes.steps.get(step);
    if (!own || !step.kernel) {
      steps.push({ ...step, args: [] });
      continue;
    }
    const surroundings = {
      step,
      sizes: own,
      sides: sizes.sides,
      earlier: steps.flatMap(({ args }) => args),
      form,
    };
    const args = step.kernel.args.map((parameter) => settleArgument(parameter, surroundings));
    steps.push({ ...step, sizes: own, args });
    launches.push({
      kernel: step.kernel.name,
      global: own.global,
      local: own.local,
      repeats:
        form.read(LABELS.repeats(step.title), step.settings.repeats, (text) => parseCount(text, 0)) ?? 1,
      args: args.map(({ argument }) => argument),
    });
  }
  const buffers = binding.buffers.map((buffer) => settleBuffer(buffer, sizes, contents, form));
  checkRoom(buffers, form);
  const plan: Plan = {
    source: sketch.source,
    options: sketch.options ?? "",
    device,
    budget: form.read(LABELS.budget, sketch.budget, parseBudget) ?? DEFAULT_BUDGET,
    rounds: form.read(LABELS.rounds, sketch.rounds, parseCount) ?? 1,
    steps: launches,
    memories: buffers.map(({ memory }) => memory),
  };
  return { steps, buffers, output: guessOutput(steps), form, plan };
}
