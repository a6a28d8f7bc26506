import { computed, signal } from "@preact/signals";
import type { Device } from "../sketch/sketch.js";
import { sketch } from "./document.js";

/** A browser with WebGPU is taken to have a GPU, until the runner has asked for one. */
export const hasGpu = signal("gpu" in navigator);

export const device = computed<Device>(() => (hasGpu.value ? (sketch.value.device ?? "gpu") : "cpu"));
