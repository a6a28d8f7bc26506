// The same host work done twice: through the package, and in plain WebGPU as an expert would write it.
// Each has a small buffer of counters, which launches add to, and a large one for transfers.

import { init } from "webcl-wgpu";

export const COUNTERS = 64;

export async function openPackage(gpu, largeBytes) {
  const webcl = await init({ gpu, background: false });
  const context = webcl.createContext(webcl.DEVICE_TYPE_GPU);
  const queue = context.createCommandQueue();
  const program = context.createProgram(
    "kernel void add(global uint *counters, uint step) { counters[get_global_id(0)] += step; }",
  );
  program.build();
  const kernel = program.createKernel("add");
  const [counters, large] = [4 * COUNTERS, largeBytes].map((size) =>
    context.createBuffer(webcl.MEM_READ_WRITE, size),
  );
  kernel.setArg(0, counters);
  const size = [COUNTERS];
  const step = new Uint32Array(1);
  const read = (buffer, data) => queue.enqueueReadBuffer(buffer, false, 0, data.byteLength, data);

  return {
    /** Adds 1 with each launch or, if the argument `changes`, the launch's index. */
    async launch(count, changes) {
      kernel.setArg(1, 1);
      for (let index = 0; index < count; index++) {
        if (changes) {
          step[0] = index;
          kernel.setArg(1, step);
        }
        queue.enqueueNDRangeKernel(kernel, 1, null, size, size);
      }
      await queue.finish();
    },
    async write(data) {
      queue.enqueueWriteBuffer(large, false, 0, data.byteLength, data);
      await queue.finish();
    },
    read: (data) => read(large, data),
    readCounters: (data) => read(counters, data),
  };
}

export async function openPlain(gpu, largeBytes, mostLaunches) {
  const STRIDE = 256;
  const device = await (await gpu.requestAdapter()).requestDevice();
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const [counters, large] = [4 * COUNTERS, largeBytes].map((size) =>
    device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST }),
  );
  const steps = device.createBuffer({ size: STRIDE * mostLaunches, usage: UNIFORM | COPY_DST });
  const stepWords = new Uint32Array(steps.size / 4);
  const layout = device.createBindGroupLayout({
    entries: [{ type: "storage" }, { type: "uniform", hasDynamicOffset: true }].map((buffer, binding) => ({
      binding,
      buffer,
      visibility: GPUShaderStage.COMPUTE,
    })),
  });
  const code = `
    @group(0) @binding(0) var<storage, read_write> counters: array<u32>;
    @group(0) @binding(1) var<uniform> step: u32;
    @compute @workgroup_size(${COUNTERS})
    fn add(@builtin(global_invocation_id) id: vec3u) { counters[id.x] += step; }`;
  const pipeline = device.createComputePipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
    compute: { module: device.createShaderModule({ code }) },
  });
  const entries = [{ buffer: counters }, { buffer: steps, size: 4 }].map((resource, binding) => ({
    binding,
    resource,
  }));
  const group = device.createBindGroup({ layout, entries });

  /** The staging buffers are kept by their sizes. */
  const staging = new Map();
  async function read(buffer, data, keepsStaging = true) {
    const size = data.byteLength;
    if (!staging.has(size)) staging.set(size, device.createBuffer({ size, usage: MAP_READ | COPY_DST }));
    const copy = staging.get(size);
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, 0, copy, 0, size);
    device.queue.submit([encoder.finish()]);
    await copy.mapAsync(GPUMapMode.READ);
    data.set(new Uint32Array(copy.getMappedRange()));
    copy.unmap();
    if (keepsStaging) return;
    staging.delete(size);
    copy.destroy();
  }

  return {
    async launch(count, changes) {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group, [0]);
      stepWords[0] = 1;
      for (let index = 0; index < count; index++) {
        if (changes) {
          stepWords[(index * STRIDE) / 4] = index;
          pass.setBindGroup(0, group, [index * STRIDE]);
        }
        pass.dispatchWorkgroups(1);
      }
      pass.end();
      device.queue.writeBuffer(steps, 0, stepWords, 0, changes ? (count * STRIDE) / 4 : 1);
      device.queue.submit([encoder.finish()]);
      await device.queue.onSubmittedWorkDone();
    },
    async write(data) {
      device.queue.writeBuffer(large, 0, data);
      device.queue.submit([]);
      await device.queue.onSubmittedWorkDone();
    },
    read: (data, keepsStaging) => read(large, data, keepsStaging),
    readCounters: (data) => read(counters, data),
  };
}
