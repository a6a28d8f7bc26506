// The names of OpenCL's constants, without `CL_`, for a plan's images and samplers.

import type { ScalarName } from "webcl-wgpu";
import { columnCount, firstScalar } from "../plan/element.js";
import type { Argument, Memory } from "../plan/plan.js";

const PLAIN = {
  char: "SIGNED_INT8",
  uchar: "UNSIGNED_INT8",
  short: "SIGNED_INT16",
  ushort: "UNSIGNED_INT16",
  int: "SIGNED_INT32",
  uint: "UNSIGNED_INT32",
  half: "HALF_FLOAT",
} as const;
const NORMALISED = {
  char: "SNORM_INT8",
  uchar: "UNORM_INT8",
  short: "SNORM_INT16",
  ushort: "UNORM_INT16",
} as const;
const ADDRESSINGS = {
  "clamp to edge": "ADDRESS_CLAMP_TO_EDGE",
  clamp: "ADDRESS_CLAMP",
  repeat: "ADDRESS_REPEAT",
  "mirrored repeat": "ADDRESS_MIRRORED_REPEAT",
} as const;

type ChannelType = (typeof PLAIN)[keyof typeof PLAIN] | (typeof NORMALISED)[keyof typeof NORMALISED];

/** The depth is that of a volume, or the length of an array. */
export function imageFormat({ element, shape, image }: Memory) {
  const types: Partial<Record<ScalarName, ChannelType>> = image?.isNormalised ? NORMALISED : PLAIN;
  const [width = 1, second = 1, third = 1] = shape.toReversed();
  const isRowArray = image?.type === "1d-array";
  return {
    order: (["R", "RG"] as const)[columnCount(element) - 1] ?? ("RGBA" as const),
    channel: types[firstScalar(element)] ?? ("FLOAT" as const),
    width,
    height: isRowArray ? 1 : second,
    depth: isRowArray ? second : third,
  };
}

export function samplerModes({ addressing, filter }: Argument & { kind: "sampler" }) {
  return [ADDRESSINGS[addressing], filter === "linear" ? "FILTER_LINEAR" : "FILTER_NEAREST"] as const;
}
