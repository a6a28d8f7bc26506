// One launch of a precompiled shader: its copies in, its dispatch and its copies out.

import { copyFromTexture, copyToTexture } from "../browser/textures.js";
import { type Call, isGPUBuffer, type Signature } from "../call/arguments.js";
import { HostArray, isOutput } from "../call/host.js";
import { canCopyFrom } from "../call/images.js";
import type { ArgInfo, Binding } from "../types.js";
import { encodeInputs } from "./inputs.js";
import type { Pipeline } from "./pipeline.js";
import type { Memory, Plan } from "./plan.js";
import { COPY_DST, COPY_SRC, MAP_READ, padded, STORAGE } from "./webgpu.js";

/** @internal */
export class Dispatch {
  readonly #device: GPUDevice;
  readonly #encoder: GPUCommandEncoder;
  readonly #temporaries: GPUBuffer[] = [];
  /** These record copies after the dispatch. */
  readonly #copiesOut: (() => void)[] = [];
  readonly #texturesOut: [GPUBuffer, GPUTexture][] = [];
  readonly #arraysOut: [GPUBuffer, HostArray][] = [];
  #status?: GPUBuffer;

  constructor(device: GPUDevice) {
    this.#device = device;
    this.#encoder = device.createCommandEncoder();
  }

  submit(pipeline: Pipeline, signature: Signature, call: Call, plan: Plan): void {
    const device = this.#device;
    const entries = pipeline.bindings.map((binding, index) => {
      const size = plan.sizes[index] as number;
      const buffer = pipeline.buffers[index] ?? this.#bufferFor(binding, size, signature, plan);
      if (binding.content === "inputs") {
        device.queue.writeBuffer(buffer, 0, encodeInputs(size, binding.fields, call, plan));
      }
      return { binding: binding.binding, resource: { buffer } };
    });
    const pass = this.#encoder.beginComputePass();
    pass.setPipeline(pipeline.compileNow());
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.groupLayout, entries }));
    pass.dispatchWorkgroups(...plan.groups);
    pass.end();
    for (const copy of this.#copiesOut) copy();
    device.queue.submit([this.#encoder.finish()]);
    for (const [pixels, texture] of this.#texturesOut) copyToTexture(device, pixels, texture);
  }

  /** Resolves when the device has done the work, and what it gave back can be read. */
  completion(): Promise<unknown> {
    const staged = [...this.#arraysOut.map(([buffer]) => buffer), ...(this.#status ? [this.#status] : [])];
    if (staged.length === 0) return this.#device.queue.onSubmittedWorkDone();
    return Promise.all(staged.map((buffer) => buffer.mapAsync(MAP_READ)));
  }

  wasStopped(): boolean {
    return this.#status !== undefined && new Uint32Array(this.#status.getMappedRange())[0] !== 0;
  }

  fillArrays(): void {
    for (const [staging, array] of this.#arraysOut) {
      array.output.set(new Uint8Array(staging.getMappedRange(), 0, array.input.length));
      array.commit();
    }
  }

  destroy(): void {
    for (const buffer of this.#temporaries) buffer.destroy();
  }

  #temporary(size: number, usage = STORAGE | COPY_SRC | COPY_DST): GPUBuffer {
    const buffer = this.#device.createBuffer({ size, usage });
    this.#temporaries.push(buffer);
    return buffer;
  }

  #copyOut(from: GPUBuffer, offset: number, to: GPUBuffer): GPUBuffer {
    this.#copiesOut.push(() => this.#encoder.copyBufferToBuffer(from, offset, to, 0, to.size));
    return to;
  }

  #stage(from: GPUBuffer, offset: number, bytes: number): GPUBuffer {
    return this.#copyOut(from, offset, this.#temporary(padded(bytes), MAP_READ | COPY_DST));
  }

  #bufferFor(binding: Binding, size: number, { args }: Signature, { memories }: Plan): GPUBuffer {
    if (!("args" in binding)) {
      const buffer = this.#temporary(size);
      if (binding.content === "watchdog") this.#status = this.#stage(buffer, 0, 4);
      return buffer;
    }
    const pack = binding.content === "packed" ? this.#temporary(size) : undefined;
    const buffers = binding.args.map((arg) => {
      const memory = memories[arg] as Memory;
      return this.#provide(memory, args[arg] as ArgInfo, binding.written.includes(arg), pack);
    });
    return buffers[0] as GPUBuffer;
  }

  /** Gives the buffer that has an argument's bytes during the dispatch, which is `pack` if there is one. */
  #provide({ source, bytes, offset }: Memory, arg: ArgInfo, isWritten: boolean, pack?: GPUBuffer): GPUBuffer {
    if (source instanceof HostArray) {
      const buffer = pack ?? this.#temporary(padded(bytes));
      this.#write(buffer, offset, source.input);
      if (isWritten && source.isOutput) this.#arraysOut.push([this.#stage(buffer, offset, bytes), source]);
      return buffer;
    }
    const own = isGPUBuffer(source) ? source : this.#temporary(padded(bytes));
    if (!isGPUBuffer(source)) {
      if (canCopyFrom(source)) copyFromTexture(this.#device, source, own);
      if (isOutput(arg)) this.#texturesOut.push([own, source]);
    }
    if (!pack) return own;
    this.#encoder.copyBufferToBuffer(own, 0, pack, offset, own.size);
    if (isWritten) this.#copyOut(pack, offset, own);
    return pack;
  }

  /** WebGPU writes only whole words. */
  #write(buffer: GPUBuffer, offset: number, bytes: Uint8Array): void {
    const { queue } = this.#device;
    const whole = bytes.length - (bytes.length % 4);
    if (whole > 0) queue.writeBuffer(buffer, offset, bytes.buffer, bytes.byteOffset, whole);
    if (whole === bytes.length) return;
    const last = new Uint8Array(4);
    last.set(bytes.subarray(whole));
    queue.writeBuffer(buffer, offset + whole, last);
  }
}
