// The contents of a shader's uniform buffer.

import type { Call } from "../call/arguments.js";
import type { Field } from "../types.js";
import type { Plan } from "./plan.js";

function wordOf(field: Field, { grid }: Call, { groups, memories }: Plan): number | undefined {
  switch (field.kind) {
    case "size":
      return memories[field.arg]?.bytes;
    case "offset":
      return memories[field.arg]?.offset;
    case "image":
      return memories[field.arg]?.image?.[field.field];
    case "groupCount":
      return groups[field.dimension];
    case "globalSize":
      return grid.global[field.dimension] ?? 1;
    case "globalOffset":
      return grid.offset?.[field.dimension];
    case "workDim":
      return grid.global.length;
    default:
      return 0;
  }
}

/** @internal */
export function encodeInputs(size: number, fields: Field[], call: Call, plan: Plan): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(size);
  const words = new Uint32Array(bytes.buffer);
  for (const field of fields) {
    const value = field.kind === "value" ? call.values[field.arg] : wordOf(field, call, plan);
    if (value instanceof Uint8Array) bytes.set(value, field.offset);
    else words[field.offset / 4] = (value as number | undefined) ?? 0;
  }
  return bytes;
}
