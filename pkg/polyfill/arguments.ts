// Kernel arguments in the old dialects: a plain value, and a constant for its type.

import { WebCLKernel } from "../src/webcl/classes.js";
import { adapt, add, type Loose } from "./patch.js";

const SCALARS = [
  "CHAR",
  "UCHAR",
  "SHORT",
  "USHORT",
  "INT",
  "UINT",
  "LONG",
  "ULONG",
  "FLOAT",
  "HALF",
  "DOUBLE",
];
const OTHERS = [
  "BYTE",
  "BOOL",
  "SIZE_T",
  "MEMORY_OBJECT",
  "SAMPLER",
  "LOCAL_MEMORY_SIZE",
  "IMAGE2D",
  "UNKNOWN",
];
const WIDTHS = [2, 3, 4, 8, 16];
const VECTORS = SCALARS.flatMap((name) => ["_V", ...WIDTHS].map((width) => name + width));

/** The kernel's signature says what a value is, so these constants only have to exist. */
export const TYPES: Record<string, number> = Object.fromEntries([
  ...[...SCALARS, ...VECTORS, ...OTHERS].map((name, index) => [name, index + 1]),
  ...WIDTHS.map((width) => [`VEC${width}`, width << 8]),
]);

const ARRAYS: Record<string, (new (values: number[]) => ArrayBufferView) | undefined> = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
};

/** The old implementations converted a number as C does, where the package would refuse it. */
function converted(kernel: WebCLKernel, index: number, value: Loose): Loose {
  const { kind, scalar = "" } = kernel.getArgInfo(index);
  const isPlain = ["number", "string", "boolean"].includes(typeof value);
  if (kind === "local" && isPlain) return Number(value);
  if (kind !== "value" || !(isPlain || Array.isArray(value))) return value;
  const numbers = [value].flat().map(Number);
  const IntegerArray = ARRAYS[scalar];
  return IntegerArray ? new IntegerArray(numbers) : numbers;
}

/** The old implementations took three components for a vector of four. The fourth is zero here. */
function padded(kernel: WebCLKernel, index: number, value: Loose): Loose {
  // A 64-bit component may be a pair of words.
  if (value?.length !== 3 && value?.length !== 6) return value;
  const { kind, lanes, size = 0 } = kernel.getArgInfo(index);
  if (kind !== "value" || lanes !== 4) return value;
  if (Array.isArray(value)) return value.length === 3 ? [...value, 0] : value;
  if (value.byteLength !== (size / 4) * 3) return value;
  const vector = new value.constructor((value.length / 3) * 4);
  vector.set(value);
  return vector;
}

export function addOldArguments(): void {
  adapt(WebCLKernel, "setArg", function (index, value, type) {
    const given = type === undefined ? value : converted(this, index, value);
    return [index, padded(this, index, given)];
  });
  const set = function (this: WebCLKernel, index: number, value: Loose) {
    this.setArg(index, converted(this, index, value));
  };
  add(WebCLKernel, {
    setKernelArg: set,
    setKernelArgGlobal: set,
    setKernelArgConstant: set,
    setKernelArgLocal: set,
  });
}
