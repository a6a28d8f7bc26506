// Checks a call's arguments against its kernel's signature, and converts them for a launcher.

import type { ArgInfo } from "../types.js";
import { classOf, toBytes } from "../webcl/convert.js";
import { fail } from "../webcl/exception.js";
import { encodeValue, encodeWord, pointerArrays } from "../webcl/signature.js";
import { HostArray } from "./host.js";
import { type Pixels, samplerFlags, shapeOfPixels, shapeOfTexture } from "./images.js";
import { type Grid, type Range, toGrid } from "./range.js";
import { countElements, isRecord, refuse, show } from "./structs.js";

/**
 * @internal A number is the bits of a 32-bit value, a sampler's flags or the bytes of local memory. A `Uint8Array` is
 * any other value. Other objects are WebGPU's or WebCL's.
 */
export type Converted = number | Uint8Array | HostArray | object | null;

/** @internal */
export interface Call {
  grid: Grid;
  /** There is one for each parameter. Identical views have the same `HostArray`. */
  values: Converted[];
  /** This lists each `HostArray` among the values once. */
  arrays: HostArray[];
}

/** @internal */
export interface Signature {
  name: string;
  args: readonly ArgInfo[];
}

/** @internal What a launcher says of the objects that are on a device already. */
export interface DeviceObjects {
  /** Tells whether the value is one of WebCL's objects. It throws if that cannot be this argument. */
  isWebCLObject(arg: ArgInfo, value: object): boolean;
  /** Says what the caller must do before it can pass WebGPU's objects, if anything. */
  gpuAdvice(): string | undefined;
}

const STORAGE_USAGE = 0x80;

/** @internal Dawn's classes are not globals in Node. */
export function isGPUBuffer(value: unknown): value is GPUBuffer {
  return typeof (value as GPUBuffer | null)?.mapAsync === "function";
}

/** @internal */
export function isGPUTexture(value: unknown): value is GPUTexture {
  return typeof (value as GPUTexture | null)?.createView === "function";
}

function isByName({ args }: Signature, given: unknown[]): boolean {
  const only = given[0];
  if (given.length !== 1 || typeof only !== "object" || only === null) return false;
  const prototype = Object.getPrototypeOf(only);
  // An object of another frame has that frame's `Object.prototype`.
  const isPlain = prototype === Object.prototype || !prototype || !Object.getPrototypeOf(prototype);
  const first = args[0];
  if (!isPlain || !first || args.length > 1) return isPlain;
  const takesRecord = first.kind === "struct" || first.kind === "image" || first.kind === "sampler";
  return !takesRecord || Object.keys(only).join() === first.name;
}

function refuseList({ name, args }: Signature, fault: string): never {
  fail("INVALID_KERNEL_ARGS", `\`${name}(${args.map((arg) => arg.name).join(", ")})\` ${fault}`);
}

function inOrder(signature: Signature, given: unknown[]): unknown[] {
  const { args } = signature;
  if (!isByName(signature, given)) {
    if (given.length > args.length) refuseList(signature, `got ${given.length} arguments after its range`);
    return given;
  }
  const named = given[0] as Record<string, unknown>;
  let position = 0;
  for (const key in named) {
    if (args[position++]?.name !== key && !args.some(({ name }) => name === key)) {
      refuseList(signature, `has no argument \`${key}\``);
    }
  }
  return args.map(({ name }) => named[name]);
}

function convertValue(arg: ArgInfo, value: unknown): Converted {
  const word = encodeWord(arg, value, false);
  if (word !== undefined) return word;
  const bytes = encodeValue(arg, value, false);
  const { size = 0, lanes } = arg;
  if (bytes.length !== size && !(lanes === 3 && bytes.length === (size / 4) * 3)) {
    refuse(arg, `${size} bytes, not ${bytes.length}`);
  }
  return bytes.slice();
}

function convertPointer(arg: ArgInfo, value: unknown): Converted {
  if (value === null) return null;
  if (isGPUBuffer(value)) {
    if (!(value.usage & STORAGE_USAGE)) refuse(arg, "a GPUBuffer with the usage STORAGE");
    if (value.size % 4 !== 0) refuse(arg, `a GPUBuffer of a multiple of 4 bytes, not of ${value.size}`);
    return value.size > 0 ? value : null;
  }
  if (Array.isArray(value)) return value.length > 0 ? new HostArray(arg, value) : null;
  const given = classOf(value);
  const arrays = arg.scalar && pointerArrays(arg.scalar);
  const isRaw = given === "ArrayBuffer" || given === "DataView";
  if (!isRaw && (!ArrayBuffer.isView(value) || arrays?.includes(given) === false)) {
    refuse(arg, `${arrays?.[0] ?? "a typed array"}, an array or a buffer, not ${show(value)}`);
  }
  const bytes = ArrayBuffer.isView(value) ? toBytes(value) : new Uint8Array(value as ArrayBuffer);
  if (!isRaw && arg.size) countElements(arg, arg.size, bytes.length);
  return bytes.length > 0 ? new HostArray(arg, bytes) : null;
}

function convertImage(arg: ArgInfo, value: unknown): Converted {
  if (isGPUTexture(value)) {
    shapeOfTexture(arg, value);
    return value;
  }
  const pixels = value as Pixels | null;
  if (!ArrayBuffer.isView(pixels?.data))
    refuse(arg, `an ImageData, a texture or an image, not ${show(value)}`);
  return new HostArray(arg, toBytes(pixels.data), shapeOfPixels(arg, pixels));
}

function convert(arg: ArgInfo, value: unknown, objects: DeviceObjects): Converted {
  const { kind } = arg;
  if (typeof value === "object" && value !== null) {
    if (objects.isWebCLObject(arg, value)) return value;
    const advice = (isGPUBuffer(value) || isGPUTexture(value)) && objects.gpuAdvice();
    if (advice) refuse(arg, `WebGPU's objects only after ${advice}`);
  }
  switch (kind) {
    case "value":
    case "struct":
      return convertValue(arg, value);
    case "buffer":
      return convertPointer(arg, value);
    case "image":
      return convertImage(arg, value);
    case "sampler":
      return isRecord(value)
        ? samplerFlags(arg, value)
        : refuse(arg, `a sampler's options, not ${show(value)}`);
    case "local":
      if (Number.isSafeInteger(value) && (value as number) > 0) return value as number;
      return refuse(arg, `a positive size in bytes, not ${show(value)}`);
  }
}

/** Lists an array, or gives the listed one that is identical. Copies of arrays that overlap would not share writes. */
function include(arrays: HostArray[], array: HostArray): HostArray {
  const met = arrays.filter(
    ({ space, start, end }) => space === array.space && start < array.end && array.start < end,
  );
  const same = met.find((other) => other.isSame(array));
  const isWritten = array.isOutput || same?.isOutput;
  const rival = met.find((other) => other !== same && (isWritten || other.isOutput));
  if (rival) {
    refuse(
      array.arg,
      `the same view as \`${rival.arg.name}\` or a separate one, since the kernel may write there`,
    );
  }
  if (!same) arrays.push(array);
  else same.isOutput ||= array.isOutput;
  return same ?? array;
}

/** @internal `given` has the arguments by position, or one object that has them by name. */
export function toCall(signature: Signature, range: Range, given: unknown[], objects: DeviceObjects): Call {
  const grid = toGrid(range);
  const listed = inOrder(signature, given);
  const arrays: HostArray[] = [];
  const values = signature.args.map((arg, index) => {
    if (listed[index] === undefined) refuseList(signature, `lacks the argument \`${arg.name}\``);
    const value = convert(arg, listed[index], objects);
    return value instanceof HostArray ? include(arrays, value) : value;
  });
  return { grid, values, arrays };
}
