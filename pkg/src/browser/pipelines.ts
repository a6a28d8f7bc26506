// Lets wgpu use `createComputePipelineAsync`. `crate/runtime/src/backend/gpu/async_pipelines.rs` says how.

import { standIn } from "./host.js";

const METHOD = "createComputePipeline";

/** @internal */
export const AsyncPipelines = {
  /** Gives the pipeline that `create` asks for. If it asks for none, nothing awaits the promise. */
  start(device: GPUDevice, create: () => void): Promise<GPUComputePipeline> {
    return new Promise((resolve) => {
      const start = (descriptor: GPUComputePipelineDescriptor) =>
        resolve(device.createComputePipelineAsync(descriptor));
      standIn(device, METHOD, start, create);
    });
  },

  finish(device: GPUDevice, compiled: GPUComputePipeline, create: () => void): void {
    standIn(device, METHOD, () => compiled, create);
  },
};
