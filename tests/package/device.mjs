// The package on Dawn, as a Node program has it: with none of WebGPU's globals.

import assert from "node:assert/strict";
import { init, WebCLException } from "webcl-wgpu";
import { create } from "webgpu";

/** A context and its queue, with shorthands. `gpuDevice` is the WebGPU device under them. */
export async function open(options) {
  const dawn = create([]);
  let gpuDevice;
  const gpu = {
    async requestAdapter(adapterOptions) {
      const adapter = await dawn.requestAdapter(adapterOptions);
      const { requestDevice } = adapter;
      const keepDevice = async (descriptor) => {
        gpuDevice = await requestDevice.call(adapter, descriptor);
        return gpuDevice;
      };
      return Object.defineProperty(adapter, "requestDevice", { value: keepDevice });
    },
  };
  const webcl = await init({ gpu, ...options });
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
