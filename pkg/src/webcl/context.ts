import * as wasm from "../../wasm/webcl.js";
import type { Ambient, WebGPU } from "../browser/ambient.js";
import { type GL, shareBuffer, shareRenderbuffer, shareTexture } from "../browser/gl/objects.js";
import { isPicture, isVideo, type Picture, pixelsOf, type Video } from "../browser/pictures.js";
import { CL } from "./constants.js";
import { toList } from "./convert.js";
import { WebCLDevice } from "./device.js";
import { WebCLUserEvent } from "./event.js";
import { fail } from "./exception.js";
import {
  createBuffer,
  createImage,
  type ImageDescriptor,
  type ImageInfo,
  type WebCLBuffer,
  type WebCLImage,
} from "./memory.js";
import type { WebCLPlatform } from "./platform.js";
import { type ProgramOptions, WebCLProgram } from "./program.js";
import { type Answer, answer, NO_OTHERS } from "./query.js";
import { WebCLCommandQueue } from "./queue.js";
import { Family, Resource } from "./resource.js";
import { WebCLSampler } from "./sampler.js";
import type { Source } from "./source.js";
import { copyGPUTexture, wrapGPUBuffer } from "./webgpu.js";

interface ContextInfo {
  [CL.CONTEXT_DEVICES]: WebCLDevice[];
  [CL.CONTEXT_NUM_DEVICES]: number;
}

export class WebCLContext extends Resource {
  /** @internal */
  static override readonly kind = { error: "INVALID_CONTEXT", noun: "context" } as const;
  /** @internal Memory is made on the first. */
  readonly devices: [WebCLDevice, ...WebCLDevice[]];
  /** @internal */
  readonly platform: WebCLPlatform;
  /** @internal The objects that were made with the context need this after its release, so it is not freed then. */
  readonly own: wasm.Context;
  /** @internal */
  readonly gl?: GL;
  /** @internal */
  isAllReleased = false;
  /** @internal This has all that was made with this context. */
  readonly family = new Family();
  readonly #sharedBuffers = new WeakMap<GPUBuffer, wasm.SharedBuffer>();

  /** @internal */
  constructor(platform: WebCLPlatform, devices: unknown[], gl?: GL) {
    super();
    this.own = new wasm.Context(
      platform.handle,
      Uint32Array.from(devices, (device) => platform.idOf(device)),
    );
    this.devices = [...new Set(devices)] as [WebCLDevice];
    this.platform = platform;
    this.gl = gl;
  }

  getInfo<Name extends number>(name: Name): Answer<Name, ContextInfo> {
    const { devices } = this.live();
    const info: ContextInfo = {
      [CL.CONTEXT_DEVICES]: [...devices],
      [CL.CONTEXT_NUM_DEVICES]: devices.length,
    };
    return answer(name, info, NO_OTHERS);
  }

  /** Gives zeros, or a copy of the first `size` bytes of `data`. */
  createBuffer(flags: number, size: number, data?: ArrayBufferView | null): WebCLBuffer;
  /** With `WEBCL_html_image`, gives a copy of a picture's pixels. */
  createBuffer(flags: number, picture: Picture): WebCLBuffer;
  createBuffer(flags: number, size: number | Picture, data?: ArrayBufferView | null): WebCLBuffer {
    if (!isPicture(size)) return createBuffer(this.live(), flags, size, data);
    const pixels = pixelsOf(this.live(), size).data;
    return createBuffer(this, flags, pixels.length, pixels);
  }

  /** Gives zeros, or a copy of the pixels in `data`. */
  createImage(flags: number, descriptor: ImageDescriptor, data?: ArrayBufferView | null): WebCLImage;
  /** With `WEBCL_html_image` or `WEBCL_html_video`, gives a copy of a picture or of a video's present frame. */
  createImage(flags: number, picture: Picture | Video): WebCLImage;
  createImage(
    flags: number,
    source: ImageDescriptor | Picture | Video,
    data?: ArrayBufferView | null,
  ): WebCLImage {
    if (!isPicture(source) && !isVideo(source)) return createImage(this.live(), flags, source, data);
    const { width, height, data: pixels } = pixelsOf(this.live(), source);
    if (isVideo(source) && flags !== CL.MEM_READ_ONLY)
      fail("INVALID_VALUE", "a video's image must be MEM_READ_ONLY");
    return createImage(this, flags, { width, height }, pixels);
  }

  getSupportedImageFormats(flags: number = CL.MEM_READ_WRITE): ImageInfo[] {
    this.live();
    wasm.check_flags(flags);
    return Array.from(wasm.image_formats(), (format) => ({
      channelOrder: format >> 16,
      channelType: format & 0xffff,
      width: 0,
      height: 0,
      rowPitch: 0,
    }));
  }

  createSampler(normalizedCoords: boolean, addressingMode: number, filterMode: number): WebCLSampler {
    return new WebCLSampler(this.live(), Boolean(normalizedCoords), addressingMode, filterMode);
  }

  createCommandQueue(device?: WebCLDevice | null, properties?: number | null): WebCLCommandQueue {
    this.live().platform.refuseInCallback("createCommandQueue");
    return new WebCLCommandQueue(this, device ?? this.devices[0], properties ?? 0);
  }

  createUserEvent(): WebCLUserEvent {
    return new WebCLUserEvent(this.live());
  }

  /** Gives null unless the context was made with one. */
  getGLContext(): GL | null {
    return this.live().need("KHR_gl_sharing").gl ?? null;
  }

  createFromGLBuffer(flags: number, buffer: Ambient<"WebGLBuffer">): WebCLBuffer {
    return shareBuffer(this.live(), flags, buffer);
  }

  createFromGLRenderbuffer(flags: number, renderbuffer: Ambient<"WebGLRenderbuffer">): WebCLImage {
    return shareRenderbuffer(this.live(), flags, renderbuffer);
  }

  createFromGLTexture(
    flags: number,
    target: number,
    level: number,
    texture: Ambient<"WebGLTexture">,
  ): WebCLImage {
    return shareTexture(this.live(), flags, target, level, texture);
  }

  /** Gives the bytes of a buffer of the GPU device's own `GPUDevice`, with no copy. It is never destroyed. */
  createFromGPUBuffer(flags: number, buffer: WebGPU<"GPUBuffer">): WebCLBuffer {
    return wrapGPUBuffer(this.live(), flags, buffer);
  }

  /** Gives an image with a copy of a texture's pixels, as the work that has been submitted so far leaves them. */
  createFromGPUTexture(flags: number, texture: WebGPU<"GPUTexture">): WebCLImage {
    return copyGPUTexture(this.live(), flags, texture);
  }

  createProgram(source: Source, options: ProgramOptions = {}): WebCLProgram {
    return new WebCLProgram(this.live(), source, options);
  }

  /** Releases the context, and all that was made with it. */
  releaseAll(): void {
    for (const resource of this.family) resource.release();
    this.release();
    this.isAllReleased = true;
  }

  /** `using` releases the context, and all that was made with it. */
  override [Symbol.dispose](): void {
    this.releaseAll();
  }

  /** @internal Gives the one object that stands for a `GPUBuffer` in this context. */
  sharedBuffer(buffer: GPUBuffer): wasm.SharedBuffer {
    const shared = this.#sharedBuffers.get(buffer) ?? new wasm.SharedBuffer();
    this.#sharedBuffers.set(buffer, shared);
    return shared;
  }

  /** @internal */
  has(extension: string): boolean {
    return this.devices.every((device) => device.enabled.has(extension));
  }

  /** @internal */
  need(extension: string): this {
    return this.has(extension)
      ? this
      : fail("WEBCL_EXTENSION_NOT_ENABLED", `call enableExtension("${extension}") first`);
  }

  /** @internal Gives the ids of a device, a list of them, or by default all. */
  deviceIds(devices: readonly WebCLDevice[] | WebCLDevice | null | undefined): Uint32Array {
    const list = devices instanceof WebCLDevice ? [devices] : toList(devices ?? this.devices, "the devices");
    return Uint32Array.from(list, (device) => this.platform.idOf(device));
  }
}
