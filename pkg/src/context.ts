import * as wasm from "../wasm/webcl.js";
import { CL } from "./constants.js";
import { answer } from "./convert.js";
import {
  checkFlags,
  createBuffer,
  createImage,
  type ImageDescriptor,
  type WebCLBuffer,
  type WebCLImage,
} from "./memory.js";
import type { WebCLDevice } from "./platform.js";
import { type ProgramOptions, WebCLProgram } from "./program.js";
import { WebCLCommandQueue } from "./queue.js";
import { Family, Resource } from "./resource.js";
import { WebCLSampler } from "./sampler.js";
import type { Source } from "./source.js";

function contextInfo(context: WebCLContext) {
  const { device } = context;
  return { [CL.CONTEXT_DEVICES]: [device], [CL.CONTEXT_NUM_DEVICES]: 1 };
}
type ContextInfo = ReturnType<typeof contextInfo>;

export class WebCLContext extends Resource {
  /** @internal */
  static override readonly kind = { error: "INVALID_CONTEXT", noun: "context" } as const;
  /** @internal */
  readonly device: WebCLDevice;
  /** @internal All that was made with this context. */
  readonly family = new Family();

  /** @internal */
  constructor(device: WebCLDevice) {
    super();
    this.device = device;
  }

  getInfo<Name extends keyof ContextInfo>(name: Name): ContextInfo[Name] {
    return answer(contextInfo(this.live()), name);
  }

  /** Zeros, or a copy of the first `size` bytes of `data`. */
  createBuffer(flags: number, size: number, data?: ArrayBufferView | null): WebCLBuffer {
    return createBuffer(this.live(), flags, size, data);
  }

  /** Zeros, or a copy of the pixels in `data`. */
  createImage(flags: number, descriptor: ImageDescriptor, data?: ArrayBufferView | null): WebCLImage {
    return createImage(this.live(), flags, descriptor, data);
  }

  getSupportedImageFormats(flags: number = CL.MEM_READ_WRITE): ImageDescriptor[] {
    this.live();
    checkFlags(flags);
    return wasm.imageFormats().map(([channelOrder, channelType]) => ({
      channelOrder,
      channelType,
      width: 0,
      height: 0,
      rowPitch: 0,
    }));
  }

  createSampler(normalizedCoords: boolean, addressingMode: number, filterMode: number): WebCLSampler {
    return new WebCLSampler(this.live(), Boolean(normalizedCoords), addressingMode, filterMode);
  }

  createCommandQueue(device?: WebCLDevice | null, properties?: number | null): WebCLCommandQueue {
    this.live().device.expectOnly([device ?? this.device]);
    return new WebCLCommandQueue(this, properties ?? 0);
  }

  createProgram(source: Source, options: ProgramOptions = {}): WebCLProgram {
    return new WebCLProgram(this.live(), source, options);
  }

  /** Releases the context, and all that was made with it. */
  releaseAll(): void {
    for (const resource of this.family) resource.release();
    this.release();
  }
}
