// Gives each parameter of a step its argument.

import { type ArgSettings, named, ORIGINS, type Origin } from "../sketch/sketch.js";
import { type BoundStep, titleOfArgument } from "./binding.js";
import { columnCount, elementOf, firstScalar, isFloat } from "./element.js";
import { type Form, LABELS } from "./form.js";
import { guessOrigin } from "./guess.js";
import type { Parameter } from "./kernel.js";
import { parseNumbers, parseSizes, product } from "./parse.js";
import type { Argument } from "./plan.js";
import type { StepSizes } from "./sizes.js";

/** With no local size, a device takes no more work-items than this. */
const LARGEST_CHOSEN_GROUP = 256;
export const DEFAULT_VALUE = "1";
export const DEFAULT_MEMBER = "0";

/** This is one row of a step's form. */
export interface SettledArgument {
  parameter: Parameter;
  settings: ArgSettings;
  title: string;
  argument: Argument;
  /** A value or a struct comes from one of its `origins`. */
  from?: Origin;
  origins?: Origin[];
}

export interface Surroundings {
  step: BoundStep;
  sizes: StepSizes;
  sides: number[];
  /** These are the arguments of the steps before this one. */
  earlier: SettledArgument[];
  form: Form;
}

type Row = Pick<SettledArgument, "parameter" | "settings" | "title">;

function suits(origin: Origin, { kind, scalar = "int", lanes }: Parameter): boolean {
  if (origin === "value" || origin === "earlier") return true;
  if (kind === "struct") return false;
  if (origin === "mouse") return lanes === 2;
  return origin === "repeat" || origin === "round" ? lanes === 1 && !isFloat(scalar) : true;
}

function struct({ parameter, settings, title }: Row, form: Form): Argument {
  const element = elementOf(parameter);
  const given = new Map(settings.members?.map(({ name, value }) => [name, value]));
  const numbers = element.members.flatMap(({ name, scalar, count }) => {
    const label = LABELS.member(name, title);
    return (
      form.read(label, given.get(name), (text) => parseNumbers(text, scalar, count)) ?? Array(count).fill(0)
    );
  });
  if (element.members.some(({ name }) => !given.get(name)?.trim())) {
    form.guesses.push(`the empty members of ${title} are ${DEFAULT_MEMBER}`);
  }
  return { kind: "value", element, numbers };
}

function value(row: Row, from: Origin, { sizes, sides, form }: Surroundings): Argument {
  const { parameter, settings, title } = row;
  const element = elementOf(parameter);
  if (from === "time" || from === "frame" || from === "mouse")
    return { kind: "moment", element, from, sides };
  if (from === "repeat" || from === "round") return { kind: "counter", element, from };
  if (parameter.kind === "struct") return struct(row, form);

  const measures: Partial<Record<Origin, number>> = {
    width: sides[0],
    height: sides[1],
    count: product(sizes.extent),
  };
  const measure = measures[from]?.toString();
  const text = measure ?? (settings.value?.trim() || DEFAULT_VALUE);
  if (measure ? !settings.from : !settings.value?.trim()) form.guesses.push(`${title} = ${text}`);
  const parse = (given: string) => parseNumbers(given, firstScalar(element), columnCount(element));
  return { kind: "value", element, numbers: form.read(LABELS.value(title), text, parse) ?? [] };
}

/** A value with no settings is that of the last earlier argument of its name and type, if one was given there. */
function settleValue(row: Row, surroundings: Surroundings): SettledArgument {
  const { parameter, settings } = row;
  const namesake = surroundings.earlier.findLast(
    ({ parameter: { name, kind, typeName } }) =>
      name === parameter.name && kind === parameter.kind && typeName === parameter.typeName,
  );
  const origins = ORIGINS.filter((origin) => suits(origin, parameter) && (origin !== "earlier" || namesake));
  const isTyped = Boolean(settings.value?.trim() || settings.members?.length);
  const guess =
    parameter.kind === "struct" || isTyped
      ? "value"
      : guessOrigin(parameter, surroundings.sizes.global.length === 1);
  const follows = namesake && guess === "value" && !isTyped;
  const from = origins.find((origin) => origin === settings.from) ?? (follows ? "earlier" : guess);
  const argument = from === "earlier" && namesake ? namesake.argument : value(row, from, surroundings);
  return { ...row, argument, from, origins };
}

function sampler({ settings, title }: Row, form: Form): Argument {
  const { filter = "nearest", addressing = "clamp to edge", coordinates } = settings;
  const repeats = addressing.endsWith("repeat");
  if (repeats && coordinates === "pixels") {
    form.faults.set(LABELS.addressing(title), "repeating needs normalized coordinates");
  }
  return {
    kind: "sampler",
    filter,
    addressing,
    isNormalised: coordinates ? coordinates === "normalized" : repeats,
  };
}

function local({ parameter, settings, title }: Row, { sizes, form }: Surroundings): Argument {
  const typed = form.read(LABELS.length(title), settings.length, parseSizes);
  const length = product(typed ?? sizes.local ?? [LARGEST_CHOSEN_GROUP]);
  if (!typed) form.guesses.push(`${title} has ${length} elements`);
  return { kind: "local", bytes: length * elementOf(parameter).size };
}

export function settleArgument(parameter: Parameter, surroundings: Surroundings): SettledArgument {
  const { step, form } = surroundings;
  const settings = named(step.settings.args, parameter.name);
  const row = { parameter, settings, title: titleOfArgument(parameter.name, step) };
  const buffer = step.buffers.get(parameter.name);
  if (buffer) return { ...row, argument: { kind: "memory", name: buffer.settings.name } };
  if (parameter.kind === "sampler") return { ...row, argument: sampler(row, form) };
  if (parameter.kind === "local") return { ...row, argument: local(row, surroundings) };
  return settleValue(row, surroundings);
}
