// Images and samplers as plain objects.

import { formatOf, TEXTURE_COPY_DST, TEXTURE_COPY_SRC } from "../browser/textures.js";
import type { ArgInfo } from "../types.js";
import { checkOptions } from "../webcl/convert.js";
import type { ImageType } from "../webcl/memory.js";
import { isOutput } from "./host.js";
import { refuse, show } from "./structs.js";

/** Packed pixels, as an `ImageData` has them. */
export interface Pixels {
  data: ArrayBufferView;
  width: number;
  height?: number;
  /** This is the depth of a 3D image or the length of an array. */
  depth?: number;
  /** The default is `RGBA`. */
  channelOrder?: number;
  /** The default is `UNORM_INT8`. */
  channelType?: number;
}

/** @internal */
export type ImageShape = Required<Omit<Pixels, "data">> & { type: ImageType; bytes: number };

/** These lists go by OpenCL's numbers, from `R` and `SNORM_INT8` on. A zero stands for a format that no device has. */
const CHANNELS = [1, 1, 2, 2, 0, 4, 4, 4, 1, 1];
const CHANNEL_BYTES = [1, 2, 1, 2, 0, 0, 0, 1, 2, 4, 1, 2, 4, 2, 4];
const FIRST_ORDER = 0x10b0;
const FIRST_TYPE = 0x10d0;
const RGBA = 0x10b5;
const UNORM_INT8 = 0x10d2;

function imageTypeOf({ typeName }: ArgInfo): ImageType {
  return (/^image(\dd\w*)_t$/.exec(typeName)?.[1]?.replace("_", "-") ?? "2d") as ImageType;
}

function shapeOf(arg: ArgInfo, pixels: Omit<Pixels, "data">): ImageShape {
  const { width, height = 1, depth = 1, channelOrder = RGBA, channelType = UNORM_INT8 } = pixels;
  const type = imageTypeOf(arg);
  const sides = [width, height, depth];
  const hasRows = !type.startsWith("1d");
  const hasSlices = type === "3d" || type.endsWith("array");
  const isWhole = sides.every((side) => Number.isInteger(side) && side > 0);
  if (!isWhole || (height > 1 && !hasRows) || (depth > 1 && !hasSlices)) {
    refuse(arg, `a ${type} image, not one of ${sides.join(" × ")} pixels`);
  }
  const pixelBytes =
    (CHANNELS[channelOrder - FIRST_ORDER] ?? 0) * (CHANNEL_BYTES[channelType - FIRST_TYPE] ?? 0);
  if (!pixelBytes) refuse(arg, "the constants of a supported `channelOrder` and `channelType`");
  return {
    type,
    width,
    height,
    depth,
    channelOrder,
    channelType,
    bytes: width * height * depth * pixelBytes,
  };
}

/** @internal */
export function shapeOfPixels(arg: ArgInfo, pixels: Pixels): ImageShape {
  const shape = shapeOf(arg, pixels);
  const { byteLength } = pixels.data;
  if (byteLength !== shape.bytes)
    refuse(arg, `${shape.bytes} bytes for pixels of that size and format, not ${byteLength}`);
  return shape;
}

/** @internal An image that the kernel only writes may start as zeros instead. */
export function canCopyFrom(texture: GPUTexture): boolean {
  return Boolean(texture.usage & TEXTURE_COPY_SRC);
}

/** @internal */
export function shapeOfTexture(arg: ArgInfo, texture: GPUTexture): ImageShape {
  const format = formatOf(texture);
  if (!format) refuse(arg, `a texture of a format that OpenCL has, not of ${texture.format}`);
  if (texture.sampleCount !== 1) refuse(arg, "no multisampled texture");
  if (arg.accessQualifier !== "write_only" && !canCopyFrom(texture))
    refuse(arg, "a texture with the usage COPY_SRC");
  if (isOutput(arg) && !(texture.usage & TEXTURE_COPY_DST)) refuse(arg, "a texture with the usage COPY_DST");
  const { width, height, depthOrArrayLayers: depth } = texture;
  return shapeOf(arg, { ...format, width, height, depth });
}

/** These are in the order of their `CLK_` flags. */
const ADDRESSING = ["none", "clamp-to-edge", "clamp", "repeat", "mirrored-repeat"] as const;
const FILTERS = ["nearest", "linear"] as const;

export interface SamplerOptions {
  /** Coordinates go from 0 to 1. By default they count pixels. */
  normalized?: boolean;
  /** The default is `clamp-to-edge`. The repeating modes need normalized coordinates. */
  addressing?: (typeof ADDRESSING)[number];
  /** The default is `nearest`. */
  filter?: (typeof FILTERS)[number];
}

/** @internal Gives the sum of the sampler's `CLK_` flags. */
export function samplerFlags(arg: ArgInfo, options: SamplerOptions): number {
  try {
    checkOptions(options, ["normalized", "addressing", "filter"]);
  } catch (error) {
    refuse(arg, `a sampler's options, and ${(error as Error).message}`);
  }
  const { normalized = false, addressing = "clamp-to-edge", filter = "nearest" } = options;
  if (typeof normalized !== "boolean") refuse(arg, `a boolean, not ${show(normalized)}`, ".normalized");
  if (!ADDRESSING.includes(addressing)) refuse(arg, `one of ${ADDRESSING.join(", ")}`, ".addressing");
  if (!FILTERS.includes(filter)) refuse(arg, `one of ${FILTERS.join(", ")}`, ".filter");
  if (addressing.endsWith("repeat") && !normalized) refuse(arg, "normalized coordinates in order to repeat");
  return Number(normalized) + 2 * ADDRESSING.indexOf(addressing) + (0x10 << FILTERS.indexOf(filter));
}
