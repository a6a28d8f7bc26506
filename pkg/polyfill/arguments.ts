// Kernel arguments in the old dialects: a plain value, and a constant for its type.

import { WebCLKernel } from "../src/classes.js";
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

/** The signature says what a value is, so these only have to exist. */
export const TYPES: Record<string, number> = Object.fromEntries([
  ...[
    ...SCALARS,
    ...SCALARS.flatMap((name) => ["_V", ...WIDTHS].map((width) => name + width)),
    ...OTHERS,
  ].map((name, at) => [name, at + 1]),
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

/** Those implementations converted a number as C does, where the package would refuse it. */
function converted(kernel: WebCLKernel, index: number, value: Loose): Loose {
  const { kind, scalar = "" } = kernel.getArgInfo(index);
  const isPlain = ["number", "string", "boolean"].includes(typeof value);
  if (kind === "local" && isPlain) return Number(value);
  if (kind !== "value" || !(isPlain || Array.isArray(value))) return value;
  const [numbers, type] = [[value].flat().map(Number), ARRAYS[scalar]];
  return type ? new type(numbers) : numbers;
}

export function speakArguments(): void {
  adapt(WebCLKernel, "setArg", function (index, value, type) {
    return [index, type === undefined ? value : converted(this, index, value)];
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
