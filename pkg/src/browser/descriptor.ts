// What an app should ask of its adapter, for a device that also runs kernels.

import type { WebGPU } from "./ambient.js";

const FEATURES = ["shader-f16", "subgroups", "timestamp-query"] as const;
const LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeWorkgroupStorageSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupSizeY",
  "maxComputeWorkgroupSizeZ",
] as const;

export interface DeviceDescriptor {
  requiredFeatures: (typeof FEATURES)[number][];
  requiredLimits: Record<string, number>;
}

/**
 * Gives the features and limits of this adapter that kernels gain from, as `requestDevice` takes them. Kernels also
 * run on a device with none of them, more slowly and with smaller buffers.
 */
export function deviceDescriptor(adapter: WebGPU<"GPUAdapter">): DeviceDescriptor {
  return {
    requiredFeatures: FEATURES.filter((name) => adapter.features.has(name)),
    requiredLimits: Object.fromEntries(LIMITS.map((name) => [name, adapter.limits[name]])),
  };
}
