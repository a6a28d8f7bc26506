// OpenCL's scalar types, as bytes.

import type { ScalarName } from "../types.js";

/** @internal */
export const SCALAR_BYTES: Record<ScalarName, number> = {
  char: 1,
  uchar: 1,
  short: 2,
  ushort: 2,
  int: 4,
  uint: 4,
  long: 8,
  ulong: 8,
  half: 2,
  float: 4,
  double: 8,
};

const LEAST_HALF_EXPONENT = -14;
const HALF_INFINITY = 0x7c00;

/** Gives the bits of the nearest `half`. A tie goes to the even one. */
function toHalf(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const size = Math.abs(value);
  if (size >= 2 ** 16) return sign | HALF_INFINITY;
  let exponent = LEAST_HALF_EXPONENT;
  while (size >= 2 ** (exponent + 1)) exponent++;
  const exact = size / 2 ** (exponent - 10);
  const units = exact % 2 === 0.5 ? Math.floor(exact) : Math.round(exact);
  // The leading one of a normal number carries into the exponent's field.
  return sign | (((exponent - LEAST_HALF_EXPONENT) << 10) + units);
}

function fromHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const field = (bits & HALF_INFINITY) >> 10;
  const fraction = bits & 0x3ff;
  if (field === 31) return fraction ? Number.NaN : sign * Infinity;
  return sign * (field ? (1024 + fraction) * 2 ** (field - 25) : fraction * 2 ** -24);
}

function isFloat(scalar: ScalarName): boolean {
  return scalar === "half" || scalar === "float" || scalar === "double";
}

/** @internal Says what a type takes, for a message. */
export function describeScalar(scalar: ScalarName): string {
  if (isFloat(scalar)) return "a number";
  const hint = SCALAR_BYTES[scalar] === 8 ? ", as BigInt from 2^53 on" : "";
  return `whole numbers in the range of ${scalar}${hint}`;
}

/** @internal Tells whether the type holds the value. If it does not, the stored bytes mean nothing. */
export function storeScalar(view: DataView, at: number, scalar: ScalarName, value: unknown): boolean {
  if (typeof value !== "number" && typeof value !== "bigint") return false;
  const number = Number(value);
  const bytes = SCALAR_BYTES[scalar];
  if (isFloat(scalar)) {
    if (bytes === 2) view.setUint16(at, toHalf(number), true);
    else if (bytes === 4) view.setFloat32(at, number, true);
    else view.setFloat64(at, number, true);
    return true;
  }
  if (bytes === 8) {
    if (typeof value === "number" && !Number.isSafeInteger(value)) return false;
    view.setBigInt64(at, BigInt(value), true);
    return loadScalar(view, at, scalar) === BigInt(value);
  }
  if (bytes === 1) view.setInt8(at, number);
  else if (bytes === 2) view.setInt16(at, number, true);
  else view.setInt32(at, number, true);
  return loadScalar(view, at, scalar) === number;
}

/** @internal */
export function loadScalar(view: DataView, at: number, scalar: ScalarName): number | bigint {
  switch (scalar) {
    case "char":
      return view.getInt8(at);
    case "uchar":
      return view.getUint8(at);
    case "short":
      return view.getInt16(at, true);
    case "ushort":
      return view.getUint16(at, true);
    case "int":
      return view.getInt32(at, true);
    case "uint":
      return view.getUint32(at, true);
    case "long":
      return view.getBigInt64(at, true);
    case "ulong":
      return view.getBigUint64(at, true);
    case "half":
      return fromHalf(view.getUint16(at, true));
    case "float":
      return view.getFloat32(at, true);
    case "double":
      return view.getFloat64(at, true);
  }
}
