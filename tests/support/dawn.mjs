// Dawn, which is Chromium's WebGPU, and its WGSL compiler Tint, through npm's `webgpu`.

import { create, globals } from "webgpu";

// The process crashes if an instance is collected while its devices live.
const instances = [];

export function openDawn(flags = []) {
  Object.assign(globalThis, globals);
  instances.push(create(flags));
  return instances.at(-1);
}

export async function openDevice(flags) {
  return (await openDawn(flags).requestAdapter()).requestDevice();
}

/** Needs no driver. `errors(wgsl)` gives Tint's reasons for refusing a shader, with their lines. */
export async function openTint() {
  const device = await openDevice(["backend=null"]);
  return {
    async errors(code) {
      device.pushErrorScope("validation");
      device.createShaderModule({ code });
      return (await device.popErrorScope())?.message;
    },
    close: () => device.destroy(),
  };
}

/** Gives the bytes that `record(encoder, staging)` copies. It submits at once, so it sees only what came before the call. */
export async function readBack(device, size, record) {
  const staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  record(encoder, staging);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  return staging.getMappedRange().slice(0);
}
