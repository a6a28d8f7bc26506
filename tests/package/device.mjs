// The package on Dawn, as a Node program has it: with none of WebGPU's globals.

import assert from "node:assert/strict";
import { init, WebCLException } from "webcl-wgpu";
import { create } from "webgpu";

/** A context and its queue, with shorthands. `gpuDevice` is the WebGPU device under them, unless `gpu` is null. */
export async function open(options) {
  const webcl = await init({ gpu: create([]), ...options });
  const gpuDevice = webcl.getPlatforms()[0].getDevices()[0].getGPUDevice();
  assert.equal(gpuDevice === null, options?.gpu === null, "there is no WebGPU adapter");
  const context = webcl.createContext();
  const queue = context.createCommandQueue();
  return {
    webcl,
    context,
    queue,
    gpuDevice,
    buffer: (data) => context.createBuffer(webcl.MEM_READ_WRITE, data.byteLength, data),
    kernel(source, ...args) {
      const program = context.createProgram(source);
      program.build();
      const [kernel] = program.createKernelsInProgram();
      for (const [index, arg] of args.entries()) kernel.setArg(index, arg);
      return kernel;
    },
    async read(buffer, type = Uint8Array) {
      const data = new type(buffer.getInfo(webcl.MEM_SIZE) / type.BYTES_PER_ELEMENT);
      await queue.enqueueReadBuffer(buffer, false, 0, data.byteLength, data);
      return [...data];
    },
  };
}

export function throwsWebCL(name, call, message = /./) {
  assert.throws(call, (error) => {
    assert.ok(error instanceof WebCLException, error);
    assert.equal(error.name, name, error.message);
    assert.match(error.message, message);
    return true;
  });
}

export const range = (length) => Array.from({ length }, (_, i) => i);
