// What all the launches of a precompiled shader share on one device.

import type { Binding } from "../types.js";
import type { ShaderDefinition } from "./definition.js";
import { COMPUTE_STAGE, COPY_DST, padded, STORAGE, UNIFORM } from "./webgpu.js";

/** @internal */
export class Pipeline {
  readonly device: GPUDevice;
  readonly bindings: Binding[];
  readonly groupLayout: GPUBindGroupLayout;
  /** These go by the position of the binding. Each launch is a submission of its own, so one uniform buffer will do. */
  readonly buffers: (GPUBuffer | undefined)[];
  readonly #descriptor: GPUComputePipelineDescriptor;
  #compiled?: GPUComputePipeline;
  #compiling?: Promise<void>;

  constructor(device: GPUDevice, { wgsl, layout }: ShaderDefinition) {
    this.device = device;
    this.bindings = layout.bindings;
    this.groupLayout = device.createBindGroupLayout({
      entries: layout.bindings.map(({ binding, type }) => ({
        binding,
        visibility: COMPUTE_STAGE,
        buffer: { type },
      })),
    });
    this.#descriptor = {
      layout: device.createPipelineLayout({ bindGroupLayouts: [this.groupLayout] }),
      compute: { module: device.createShaderModule({ code: wgsl }), entryPoint: layout.entryPoint },
    };
    this.buffers = layout.bindings.map((binding) => {
      if (binding.content === "inputs")
        return device.createBuffer({ size: binding.size, usage: UNIFORM | COPY_DST });
      if (binding.content !== "tables") return undefined;
      const tables = device.createBuffer({
        size: padded(4 * binding.words.length),
        usage: STORAGE | COPY_DST,
      });
      device.queue.writeBuffer(tables, 0, Uint32Array.from(binding.words));
      return tables;
    });
  }

  compileNow(): GPUComputePipeline {
    this.#compiled ??= this.device.createComputePipeline(this.#descriptor);
    return this.#compiled;
  }

  async compileInBackground(): Promise<void> {
    if (this.#compiled) return;
    this.#compiling ??= this.device.createComputePipelineAsync(this.#descriptor).then((compiled) => {
      this.#compiled = compiled;
    });
    await this.#compiling;
  }
}
