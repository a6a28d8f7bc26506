// WebGPU's constants, which are not global in Node, and its errors as rejections.

import { fail } from "../webcl/exception.js";

export const MAP_READ = 1;
export const COPY_SRC = 4;
export const COPY_DST = 8;
export const UNIFORM = 64;
export const STORAGE = 128;
export const COMPUTE_STAGE = 4;

const ERROR_FILTERS = ["validation", "out-of-memory", "internal"] as const;

/** The widest element of a shader's array has 16 bytes. */
export function padded(bytes: number): number {
  return Math.ceil(bytes / 16) * 16;
}

/** Gives a promise that rejects if WebGPU refuses anything that `body` does. The app's own scopes see none of it. */
export function withErrorScopes(device: GPUDevice, body: () => void): Promise<void> {
  for (const filter of ERROR_FILTERS) device.pushErrorScope(filter);
  let errors: Promise<GPUError | null>[];
  try {
    body();
  } finally {
    errors = ERROR_FILTERS.map(() => device.popErrorScope());
  }
  return Promise.all(errors).then(([internal, outOfMemory, validation]) => {
    if (outOfMemory) fail("MEM_OBJECT_ALLOCATION_FAILURE", outOfMemory.message);
    const error = internal ?? validation;
    if (error) fail("OUT_OF_RESOURCES", `WebGPU refused the launch: ${error.message}`);
  });
}
