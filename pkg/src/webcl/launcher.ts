// Runs the calls of one kernel as WebCL's commands.

import { type Call, type Converted, isGPUBuffer, isGPUTexture } from "../call/arguments.js";
import { HostArray, isOutput } from "../call/host.js";
import { canCopyFrom, type ImageShape, shapeOfTexture } from "../call/images.js";
import type { Launcher } from "../call/sequence.js";
import { refuse } from "../call/structs.js";
import type { ArgInfo } from "../types.js";
import { CL } from "./constants.js";
import { WebCLEvent } from "./event.js";
import type { WebCLKernel } from "./kernel.js";
import { WebCLBuffer, WebCLImage, type WebCLMemoryObject } from "./memory.js";
import type { WebCLCommandQueue } from "./queue.js";
import { Resource } from "./resource.js";
import { ADDRESS_NONE, WebCLSampler } from "./sampler.js";

const CLASSES = { buffer: WebCLBuffer, image: WebCLImage, sampler: WebCLSampler };

/** The memory that is made for one call, by the array or texture that it is a copy of. */
type Copies = Map<HostArray | GPUTexture, WebCLMemoryObject>;

/** @internal It sets the kernel's arguments past `setArg`, since they are checked already. */
export class QueueLauncher implements Launcher {
  readonly #queue: WebCLCommandQueue;
  readonly #kernel: WebCLKernel;
  /** The kernel has these arguments now. */
  readonly #bound: (Converted | undefined)[] = [];

  constructor(queue: WebCLCommandQueue, kernel: WebCLKernel) {
    this.#queue = queue;
    this.#kernel = kernel;
  }

  isWebCLObject(arg: ArgInfo, value: object): boolean {
    if (!(value instanceof Resource)) return false;
    const wanted = CLASSES[arg.kind as keyof typeof CLASSES];
    if (!wanted || !(value instanceof wanted)) refuse(arg, `no ${value.constructor.name}`);
    if (value.released) refuse(arg, `no ${arg.kind} that has been released`);
    if (value.context !== this.#queue.context) refuse(arg, `only the ${arg.kind}s of its queue's context`);
    return true;
  }

  gpuAdvice(): string | undefined {
    const { devices } = this.#queue.context;
    return devices.length === 1 && devices[0].getGPUDevice()
      ? undefined
      : "`init({ device })`, in a context of that device alone";
  }

  launch(call: Call): Promise<void> {
    const { global: sizes, local, offset } = call.grid;
    let copies: Copies | undefined;
    if (call.arrays.length > 0 || call.values.some(isGPUTexture)) copies = new Map();
    try {
      this.#bind(call, copies);
      // Under `strict`, a command gives its event only to a blank one.
      const launched = new WebCLEvent();
      this.#queue.enqueueNDRangeKernel(this.#kernel, sizes.length, offset, sizes, local, null, launched);
      return copies ? this.#copyBack(call, copies, launched) : launched.then();
    } finally {
      if (copies) this.#release(call, copies);
    }
  }

  warmUp(call: Call): Promise<void> {
    const copies: Copies = new Map();
    try {
      this.#bind(call, copies);
      return this.#queue.warmUp(this.#kernel, call.grid.global, call.grid.local).then();
    } finally {
      this.#release(call, copies);
    }
  }

  #bind({ values }: Call, copies: Copies | undefined): void {
    const { args, context, handle } = this.#kernel.live();
    for (let index = 0; index < values.length; index++) {
      const value = values[index] as Converted;
      if (value === this.#bound[index]) continue;
      this.#bound[index] = undefined;
      const arg = args[index] as ArgInfo;
      const { kind } = arg;
      if (value === null) handle.set_null(index);
      else if (value instanceof Uint8Array) handle.set_value(index, value);
      else if (value instanceof WebCLSampler) handle.set_sampler(index, value.live().handle);
      else if (value instanceof Resource)
        handle.set_memory(index, (value as WebCLMemoryObject).live().handle);
      else if (kind === "value") handle.set_word(index, value as number);
      else if (kind === "local") handle.set_local(index, value as number);
      else if (typeof value === "number") {
        const filter = value & 0x20 ? CL.FILTER_LINEAR : CL.FILTER_NEAREST;
        const sampler = context.createSampler(
          Boolean(value & 1),
          ADDRESS_NONE + ((value & 0xe) >> 1),
          filter,
        );
        handle.set_sampler(index, sampler.handle);
        sampler.release();
      } else if (isGPUBuffer(value)) {
        const buffer = context.createFromGPUBuffer(CL.MEM_READ_WRITE, value);
        handle.set_memory(index, buffer.handle);
        buffer.release();
      } else {
        const source = value as HostArray | GPUTexture;
        const copy = copies?.get(source) ?? this.#copy(arg, source);
        copies?.set(source, copy);
        handle.set_memory(index, copy.handle);
        continue;
      }
      this.#bound[index] = value;
    }
  }

  #copy(arg: ArgInfo, source: HostArray | GPUTexture): WebCLMemoryObject {
    const { context } = this.#queue;
    const createImage = ({ bytes, ...descriptor }: ImageShape, data?: Uint8Array) =>
      context.createImage(CL.MEM_READ_WRITE, descriptor, data);
    if (source instanceof HostArray) {
      const { image, input } = source;
      return image ? createImage(image, input) : context.createBuffer(CL.MEM_READ_WRITE, input.length, input);
    }
    const image = createImage(shapeOfTexture(arg, source));
    // The launch must know this before the copy back to the texture says so.
    context.platform.handle.share(context.devices[0].id);
    if (canCopyFrom(source)) this.#queue.enqueueCopyGPUTextureToImage(source, image);
    return image;
  }

  #copyBack({ values }: Call, copies: Copies, launched: WebCLEvent): Promise<void> {
    const queue = this.#queue;
    const events = [launched];
    const filled: HostArray[] = [];
    for (const [source, copy] of copies) {
      if (!this.#kernel.args.some((arg, index) => values[index] === source && isOutput(arg))) continue;
      const event = new WebCLEvent();
      events.push(event);
      if (!(source instanceof HostArray)) {
        queue.enqueueCopyImageToGPUTexture(copy as WebCLImage, source, [launched], event);
        continue;
      }
      const { image, output } = source;
      filled.push(source);
      if (image) {
        const region = [image.width, image.height, image.depth].slice(0, image.type === "2d" ? 2 : 3);
        const origin = region.map(() => 0);
        queue.enqueueReadImage(copy as WebCLImage, false, origin, region, 0, output, [launched], event);
      } else {
        queue.enqueueReadBuffer(copy as WebCLBuffer, false, 0, output.length, output, [launched], event);
      }
    }
    return Promise.all(events).then(() => {
      for (const array of filled) array.commit();
    });
  }

  /** The commands keep what they need. The kernel must not, or each would hold the arrays of its last call. */
  #release({ values }: Call, copies: Copies): void {
    for (const copy of copies.values()) copy.release();
    if (this.#kernel.released) return;
    for (const [index, value] of values.entries()) {
      if (!copies.has(value as HostArray)) continue;
      this.#kernel.handle.unset(index);
      this.#bound[index] = undefined;
    }
  }
}
