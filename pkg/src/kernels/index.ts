// The entry `webcl-wgpu/kernels`, which runs the kernels of imported `.cl` files with no compiler.

import { createFunction, type Kernel } from "../call/function.js";
import { Sequence } from "../call/sequence.js";
import { checkOptions, isCallback } from "../webcl/convert.js";
import type { KernelDefinition, ProgramDefinition } from "./definition.js";
import { ImportedLauncher } from "./launcher.js";
import { type Configuration, Session } from "./session.js";

export { type DeviceDescriptor, deviceDescriptor } from "../browser/descriptor.js";
export * from "../call/index.js";
export { WebCLException } from "../webcl/exception.js";
export type { Configuration };

const sequence = new Sequence();
let session = new Session({});

/** Says where imported kernels run from now on. Await the earlier calls first. */
export function configure(configuration: Configuration): void {
  checkOptions(configuration, [
    "device",
    "gpu",
    "background",
    "budget",
    "threads",
    "onPrintf",
    "onFinding",
    "wasm",
  ]);
  const { device, onPrintf, onFinding } = configuration;
  for (const callback of [onPrintf, onFinding]) isCallback(callback);
  if (device !== undefined && typeof device?.createComputePipeline !== "function") {
    throw new TypeError('the option "device" must be a GPUDevice');
  }
  session = new Session({ ...configuration });
}

/** The modules that the plugin writes call this. It is of no use elsewhere. */
export function defineKernel(program: ProgramDefinition, kernel: KernelDefinition): Kernel {
  return createFunction(kernel, new ImportedLauncher(program, kernel, () => session), sequence);
}
