// Decides whether a precompiled shader can serve a call, and with what sizes.

import { type Call, isGPUBuffer, isGPUTexture, type Signature } from "../call/arguments.js";
import { HostArray } from "../call/host.js";
import { type ImageShape, shapeOfTexture } from "../call/images.js";
import type { Grid } from "../call/range.js";
import type { Binding } from "../types.js";
import type { ShaderDefinition } from "./definition.js";
import { COPY_DST, COPY_SRC, padded } from "./webgpu.js";

const MAX_GROUP_ITEMS = 1024;
const MAX_INVOCATIONS = 256;
const MAX_GROUPS = 65_535;
const MAX_OBJECT_BYTES = 2 ** 31 - 16;

/** @internal A buffer or image argument. */
export interface Memory {
  source: HostArray | GPUBuffer | GPUTexture;
  bytes: number;
  image?: ImageShape;
  /** Its bytes start here in its binding. */
  offset: number;
}

/** @internal */
export interface Plan {
  groups: [number, number, number];
  /** These go by the position of the argument. */
  memories: (Memory | undefined)[];
  /** These go by the position of the binding. */
  sizes: number[];
}

function product(sizes: number[]): number {
  return sizes.reduce((total, size) => total * size, 1);
}

function countGroups({ layout, ignoresGroups }: ShaderDefinition, { global, local, offset }: Grid) {
  const divides = (sizes: number[]) => sizes.every((size, axis) => (global[axis] ?? 1) % size === 0);
  const { localSize } = layout;
  const suits = ignoresGroups
    ? !local || (divides(local) && product(local) <= MAX_GROUP_ITEMS)
    : divides(localSize) &&
      !offset?.some(Boolean) &&
      (!local || localSize.every((size, axis) => size === (local[axis] ?? 1)));
  const groups = localSize.map((size, axis) => Math.ceil((global[axis] ?? 1) / size)) as Plan["groups"];
  return suits && groups.every((count) => count <= MAX_GROUPS) ? groups : undefined;
}

/** Gives nothing if an argument is a null pointer or aliased, or differs from what is compiled in. */
function listMemories({ args }: Signature, shader: ShaderDefinition, { values }: Call) {
  const memories: Plan["memories"] = [];
  for (const [index, arg] of args.entries()) {
    const source = values[index];
    if (arg.kind !== "buffer" && arg.kind !== "image") continue;
    if (values.indexOf(source ?? null) < index) return undefined;
    let memory: Memory;
    if (source instanceof HostArray) {
      memory = { source, bytes: source.input.length, image: source.image, offset: 0 };
    } else if (isGPUBuffer(source)) {
      memory = { source, bytes: source.size, offset: 0 };
    } else if (isGPUTexture(source)) {
      const image = shapeOfTexture(arg, source);
      memory = { source, bytes: image.bytes, image, offset: 0 };
    } else {
      return undefined;
    }
    const [, format] = Object.entries(shader.imageFormats ?? {}).find(([name]) => name === arg.name) ?? [];
    const { channelOrder, channelType } = memory.image ?? {};
    if (format && (format.channelOrder !== channelOrder || format.channelType !== channelType))
      return undefined;
    memories[index] = memory;
  }
  return shader.layout.localArgs.every(({ arg, bytes }) => values[arg] === bytes) ? memories : undefined;
}

/** Gives the bytes of a binding, and places its arguments. One that cannot be made has an infinite size. */
function place(binding: Binding, memories: Plan["memories"], groups: number[]): number {
  switch (binding.content) {
    case "inputs":
    case "watchdog":
      return binding.size;
    case "tables":
      return padded(4 * binding.words.length);
    case "spill":
      return binding.size * product(groups);
    case "buffer":
    case "packed": {
      let size = 0;
      for (const arg of binding.args) {
        const memory = memories[arg] as Memory;
        const { source, bytes } = memory;
        if (isGPUBuffer(source)) {
          // WGSL's array would leave out a last vector of which the buffer has only a part.
          if (binding.content === "buffer") return bytes % binding.stride === 0 ? bytes : Infinity;
          const usage = binding.written.includes(arg) ? COPY_SRC | COPY_DST : COPY_SRC;
          if ((source.usage & usage) !== usage) return Infinity;
        }
        memory.offset = size;
        size += padded(bytes);
      }
      return size;
    }
    default:
      return Infinity;
  }
}

/** @internal Gives nothing if the call needs the full package. */
export function planCall(
  signature: Signature,
  shader: ShaderDefinition,
  limits: GPUSupportedLimits,
  call: Call,
): Plan | undefined {
  const { bindings, localBytes, localSize } = shader.layout;
  const fitsDevice =
    localBytes <= limits.maxComputeWorkgroupStorageSize &&
    Math.min(product(localSize), MAX_INVOCATIONS) <= limits.maxComputeInvocationsPerWorkgroup &&
    bindings.filter(({ type }) => type !== "uniform").length <= limits.maxStorageBuffersPerShaderStage;
  const groups = fitsDevice && countGroups(shader, call.grid);
  const memories = groups && listMemories(signature, shader, call);
  if (!memories) return undefined;
  const sizes = bindings.map((binding) => place(binding, memories, groups));
  const most = Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize, MAX_OBJECT_BYTES);
  const isBounded = memories.every((memory) => !memory || memory.bytes <= MAX_OBJECT_BYTES);
  return isBounded && sizes.every((size) => size <= most) ? { groups, memories, sizes } : undefined;
}
