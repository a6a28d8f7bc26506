// A kernel's parameters, and JavaScript values as the bytes that they take.

import { packValue, refuse } from "../call/structs.js";
import type { ArgInfo, ScalarName } from "../types.js";
import { classOf, toBytes, toSize } from "./convert.js";
import { fail } from "./exception.js";

/** A scalar, vector or struct. A `DataView` or `ArrayBuffer` gives its bytes as they are. */
export type Value = ArrayBufferView | ArrayBuffer | number | bigint | readonly (number | bigint)[] | Members;

/** A struct, by the names of its members. */
export type Members = { readonly [member: string]: unknown };

/**
 * For each type, the array that WebCL 1.0 asks for, and then the others that suit it. A `long` has two: the
 * specification asks for a `Uint32Array`, and its conformance suite passes an `Int32Array`.
 */
const ARRAYS: Record<ScalarName, string[]> = {
  char: ["Int8Array", "Uint8Array"],
  uchar: ["Uint8Array", "Int8Array", "Uint8ClampedArray"],
  short: ["Int16Array", "Uint16Array"],
  ushort: ["Uint16Array", "Int16Array"],
  int: ["Int32Array", "Uint32Array"],
  uint: ["Uint32Array", "Int32Array"],
  long: ["Int32Array", "Uint32Array", "BigInt64Array", "BigUint64Array"],
  ulong: ["Uint32Array", "Int32Array", "BigUint64Array", "BigInt64Array"],
  half: ["Uint16Array", "Float16Array"],
  float: ["Float32Array"],
  double: ["Float64Array"],
};

/** @internal WebCL's pairs of words are left out, since an `Int32Array` for a pointer to `long` is more often a mistake. */
export function pointerArrays(scalar: ScalarName): string[] {
  return ARRAYS[scalar].slice(scalar.endsWith("long") ? 2 : 0);
}

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

/** Gives the one number of the array that WebCL 1.0 asks for. A NaN would lose its payload. */
function onlyElement(scalar: ScalarName | undefined, value: unknown): number | undefined {
  const kind = scalar === "float" ? Float32Array : scalar === "int" ? Int32Array : Uint32Array;
  return value instanceof kind && value.length === 1 && !Number.isNaN(value[0]) ? value[0] : undefined;
}

/** @internal Gives the bits of the usual values for an `int`, `uint` or `float`. It allocates nothing. */
export function encodeWord({ scalar, lanes }: ArgInfo, given: unknown, strict: boolean): number | undefined {
  const value = typeof given === "number" && !strict ? given : onlyElement(scalar, given);
  if (lanes !== 1 || value === undefined) return undefined;
  float[0] = value;
  if (scalar === "float") return floatBits[0];
  return (scalar === "int" && (value | 0) === value) || (scalar === "uint" && value >>> 0 === value)
    ? value
    : undefined;
}

/** @internal The runtime checks how many bytes there are. */
export function encodeValue(arg: ArgInfo, value: unknown, strict: boolean): Uint8Array {
  const given = classOf(value);
  if (!strict && given === "ArrayBuffer") return new Uint8Array(value as ArrayBuffer);
  const { scalar, lanes = 1 } = arg;
  if (!scalar) return ArrayBuffer.isView(value) ? toBytes(value) : packValue(arg, value);

  const arrays = strict
    ? ARRAYS[scalar].slice(0, scalar === "long" ? 2 : 1)
    : [...ARRAYS[scalar], "DataView"];
  if (ArrayBuffer.isView(value) && arrays.includes(given)) return toBytes(value);
  const numbers: unknown[] = Array.isArray(value) ? [...value] : [value];
  if (strict) {
    const length = ArrayBuffer.isView(value) ? (value as Uint8Array).length : 0;
    const isOtherWidth = [2, 3, 4, 8, 16].includes(length) && length !== lanes;
    if (isOtherWidth && !scalar.endsWith("long"))
      fail("INVALID_ARG_SIZE", `the argument \`${arg.name}\` has ${lanes} components, not ${length}`);
    refuse(arg, `${arrays[0]}, not ${given}`);
  }
  if (!numbers.every((number) => typeof number === "number" || typeof number === "bigint")) {
    refuse(arg, `${lanes > 1 ? `an array of ${lanes} numbers` : "a number"} or ${arrays[0]}, not ${given}`);
  }
  if (numbers.length !== lanes && !(lanes === 3 && numbers.length === 4)) {
    fail(
      "INVALID_ARG_SIZE",
      `the argument \`${arg.name}\` (${arg.typeName}) has ${lanes} components, not ${numbers.length}`,
    );
  }
  return packValue(arg, lanes === 1 ? numbers[0] : numbers);
}

/** @internal Gives the bytes that a `__local` argument is to have. */
export function localBytes(arg: ArgInfo, value: unknown, strict: boolean): number {
  if (!strict && typeof value === "number")
    return toSize(value, `the size of \`${arg.name}\``, "INVALID_ARG_SIZE");
  const arrays = strict ? ["Uint32Array"] : ARRAYS.uint;
  const sizes = value as Uint32Array;
  if (!arrays.includes(classOf(value)) || sizes.length > 1) {
    refuse(arg, `a size in bytes, ${strict ? "" : "as a number or "}in a Uint32Array of one element`);
  }
  return sizes[0] ?? 0;
}
