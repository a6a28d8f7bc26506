// A sketch as the JSON that links and the browser's storage hold.

import * as v from "valibot";
import { createSketch, SKETCH, type Sketch } from "./sketch.js";

const VERSION = 2;
const VERSIONED = v.pipe(v.string(), v.parseJson(), v.looseObject({ version: v.number() }));
const FORMAT_1 = v.object({ source: v.string(), settings: v.optional(v.record(v.string(), v.string()), {}) });

function checked<Schema extends v.GenericSchema>(schema: Schema, value: unknown): v.InferOutput<Schema> {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (!result.success) throw new Error("it is damaged");
  return result.output;
}

export function toJson(sketch: Sketch): string {
  return JSON.stringify({ version: VERSION, ...sketch });
}

/** An error's message completes "This cannot be opened: ". */
export function fromJson(text: string): Sketch {
  const json = checked(VERSIONED, text);
  if (json.version === VERSION) return checked(SKETCH, json);
  if (json.version !== 1) {
    throw new Error(`it has format ${json.version}, and this playground reads formats up to ${VERSION}`);
  }
  const { source, settings } = checked(FORMAT_1, json);
  return createSketch({
    name: "Draft",
    source,
    options: settings.options,
    device: settings.device === "cpu" ? "cpu" : undefined,
    checksRaces: Boolean(settings.sanitize),
    format1: settings,
  });
}
