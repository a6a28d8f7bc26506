// A model of a Mac's GPU: as much of WebGPU as the package uses, over shaders from `compiler.mjs`. It validates
// nothing, and each command is done when `submit` returns.

import { compile } from "./compiler.mjs";

const LIMITS = {
  maxBufferSize: 1 << 28,
  maxStorageBufferBindingSize: 1 << 27,
  maxStorageBuffersPerShaderStage: 8,
  minStorageBufferOffsetAlignment: 256,
  minUniformBufferOffsetAlignment: 256,
  maxComputeWorkgroupStorageSize: 32 << 10,
  maxComputeInvocationsPerWorkgroup: 1024,
  maxComputeWorkgroupSizeX: 1024,
  maxComputeWorkgroupSizeY: 1024,
  maxComputeWorkgroupSizeZ: 64,
};

class GpuBuffer {
  #mapped;

  constructor({ size, usage }) {
    Object.assign(this, { label: "", size, usage, bytes: new Uint8Array(size) });
  }

  async mapAsync() {}

  getMappedRange(offset, size) {
    const copy = this.bytes.slice(offset, offset + size);
    this.#mapped = { offset, copy };
    return copy.buffer;
  }

  unmap() {
    if (this.#mapped) this.bytes.set(this.#mapped.copy, this.#mapped.offset);
    this.#mapped = undefined;
  }

  destroy() {}
}

function createComputePass(commands) {
  let pipeline;
  let bindings;
  return {
    setPipeline(chosen) {
      pipeline = chosen;
    },
    setBindGroup(_, { layout, entries }, offsets = [], first = 0) {
      bindings = [];
      for (const { binding, resource } of entries) {
        const { type, hasDynamicOffset } = layout.entries.find((entry) => entry.binding === binding).buffer;
        const start = resource.offset + (hasDynamicOffset ? offsets[first] : 0);
        const bytes = resource.buffer.bytes.subarray(start, start + resource.size);
        bindings[binding] = { bytes, isWritable: type === "storage" };
      }
    },
    dispatchWorkgroups(...groups) {
      const { run } = pipeline;
      const bound = bindings;
      commands.push(() => {
        const results = run(
          groups,
          bound.map(({ bytes }) => bytes),
        );
        for (const [at, { bytes, isWritable }] of bound.entries()) if (isWritable) bytes.set(results[at]);
      });
    },
    end() {},
  };
}

function createCommandEncoder() {
  const commands = [];
  return {
    beginComputePass: () => createComputePass(commands),
    copyBufferToBuffer(from, start, to, at, size) {
      commands.push(() => to.bytes.set(from.bytes.subarray(start, start + size), at));
    },
    clearBuffer(buffer, start, size) {
      commands.push(() => buffer.bytes.fill(0, start, start + size));
    },
    label: "",
    finish: () => commands,
  };
}

const queue = {
  writeBuffer(buffer, at, data, start = 0, size = data.byteLength - start) {
    buffer.bytes.set(new Uint8Array(data.buffer ?? data, (data.byteOffset ?? 0) + start, size), at);
  },
  submit(lists) {
    for (const command of lists.flat()) command();
  },
  async onSubmittedWorkDone() {},
};

export function openMetalModel() {
  const features = new Set(["shader-f16"]);
  const same = (descriptor) => descriptor;
  const device = {
    features,
    limits: LIMITS,
    queue,
    lost: new Promise(() => {}),
    createBuffer: (descriptor) => new GpuBuffer(descriptor),
    createShaderModule: ({ code }) => ({ code, getCompilationInfo: async () => ({ messages: [] }) }),
    createBindGroupLayout: same,
    createPipelineLayout: same,
    createBindGroup: same,
    createComputePipeline: ({ compute }) => ({ run: compile(compute.module.code) }),
    createCommandEncoder,
    pushErrorScope() {},
    popErrorScope: async () => null,
    destroy() {},
  };
  const info = { vendor: "", architecture: "", device: "", description: "a model of Metal" };
  return {
    requestAdapter: async () => ({ features, info, limits: LIMITS, requestDevice: async () => device }),
  };
}
