// Exits with 0 if this environment has a WebGPU adapter that runs a long loop to its end.
// Older lavapipe silently leaves every loop after 65,535 iterations.

import { openDevice } from "./dawn.mjs";

const ITERATIONS = 100_000;
const code = `
  @group(0) @binding(0) var<storage, read_write> n: atomic<u32>;
  @compute @workgroup_size(1) fn main() { while atomicAdd(&n, 1u) + 1u < ${ITERATIONS}u {} }`;

const device = await openDevice();
const counter = device.createBuffer({ size: 4, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC });
const result = device.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
const pipeline = device.createComputePipeline({
  layout: "auto",
  compute: { module: device.createShaderModule({ code }) },
});
const entries = [{ binding: 0, resource: { buffer: counter } }];

const encoder = device.createCommandEncoder();
const pass = encoder.beginComputePass();
pass.setPipeline(pipeline);
pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
pass.dispatchWorkgroups(1);
pass.end();
encoder.copyBufferToBuffer(counter, 0, result, 0, 4);
device.queue.submit([encoder.finish()]);

await result.mapAsync(GPUMapMode.READ);
process.exit(new Uint32Array(result.getMappedRange())[0] === ITERATIONS ? 0 : 1);
