// A sketch is a source with the settings that its author gave. A setting that is absent is guessed, and numbers
// stay as they were typed. docs/playground.md describes the format.

import * as v from "valibot";

export const FILLS = ["zeros", "ones", "range", "random", "wave", "picture", "values", "file"] as const;
export const VIEWS = ["table", "plot", "picture", "packed"] as const;
export const FILTERS = ["nearest", "linear"] as const;
export const ADDRESSINGS = ["clamp to edge", "clamp", "repeat", "mirrored repeat"] as const;
export const COORDINATES = ["pixels", "normalized"] as const;
export const ORIGINS = [
  "value",
  "slider",
  "earlier",
  "width",
  "height",
  "count",
  "time",
  "frame",
  "mouse",
  "repeat",
  "round",
] as const;
export const MAX_STEPS = 64;

const name = v.string();
const text = v.optional(v.string());
const finite = v.pipe(v.number(), v.finite());
const oneOf = <const List extends readonly string[]>(list: List) => v.optional(v.picklist(list));
const listOf = <Item extends v.GenericSchema>(item: Item) => v.optional(v.array(item), []);

const ARG = v.object({
  name,
  buffer: text,
  length: text,
  from: oneOf(ORIGINS),
  value: text,
  min: text,
  max: text,
  members: v.optional(v.array(v.object({ name, value: text }))),
  filter: oneOf(FILTERS),
  addressing: oneOf(ADDRESSINGS),
  coordinates: oneOf(COORDINATES),
});

const STEPS = v.pipe(
  v.array(v.object({ kernel: name, global: text, local: text, repeats: text, args: listOf(ARG) })),
  v.maxLength(MAX_STEPS),
);

const BUFFER = v.object({
  name,
  fill: oneOf(FILLS),
  length: text,
  type: text,
  values: text,
  // The key finds the file's bytes in this browser.
  file: v.optional(v.object({ name, key: text })),
  readAs: text,
  view: oneOf(VIEWS),
  columns: text,
  first: text,
});

export const SKETCH = v.object({
  name: v.optional(name, "Untitled"),
  source: v.string(),
  options: text,
  device: oneOf(["gpu", "cpu"]),
  checksRaces: v.optional(v.boolean()),
  budget: text,
  rounds: text,
  steps: v.optional(STEPS, []),
  // These lists of steps were put aside, the latest first, when their kernels went out of use.
  spare: listOf(STEPS),
  buffers: listOf(BUFFER),
  shown: text,
  start: v.optional(v.object({ time: finite, mouse: v.tuple([finite, finite]), isPaused: v.boolean() })),
  // Settings of format 1 wait here until the source compiles, because their meaning depends on its kernels.
  format1: v.optional(v.record(v.string(), v.string())),
  saved: v.optional(finite),
});

export type Sketch = v.InferOutput<typeof SKETCH>;
export type SketchInput = v.InferInput<typeof SKETCH>;
export type Step = Sketch["steps"][number];
export type ArgSettings = v.InferOutput<typeof ARG>;
export type BufferSettings = v.InferOutput<typeof BUFFER>;
export type Origin = (typeof ORIGINS)[number];
export type Fill = (typeof FILLS)[number];
export type View = (typeof VIEWS)[number];
export type Device = NonNullable<Sketch["device"]>;

export function createSketch(input: SketchInput): Sketch {
  return v.parse(SKETCH, input);
}

/** Finds the settings with this name, or else gives empty ones. */
export function named<Item extends { name: string }>(list: Item[] | undefined, name: string): Item {
  return list?.find((item) => item.name === name) ?? ({ name } as Item);
}

export function withNamed<Item extends { name: string }>(
  list: Item[] | undefined,
  name: string,
  changes: Partial<Item>,
): Item[] {
  const others = list?.filter((item) => item.name !== name) ?? [];
  return [...others, { ...named(list, name), ...changes }];
}
