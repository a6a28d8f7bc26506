// Buffers, sub-buffers and images.

import * as wasm from "../../wasm/webcl.js";
import type { WebGPU } from "../browser/ambient.js";
import { type SharedObject, WebCLGLObjectInfo } from "../browser/gl/info.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { checkOptions, toBytes, toSize } from "./convert.js";
import { fail } from "./exception.js";
import { type Answer, answer } from "./query.js";
import { expect, Resource } from "./resource.js";

export type ImageType = "1d" | "1d-buffer" | "1d-array" | "2d" | "2d-array" | "3d";

export interface ImageDescriptor {
  /** The default is `RGBA`. */
  channelOrder?: number;
  /** The default is `UNORM_INT8`. */
  channelType?: number;
  width: number;
  /** The 1D types need none. */
  height?: number;
  /** Rows of the given data are so many bytes apart. Zero means packed. */
  rowPitch?: number;
  /** The default is `2d`, which is the only type under `strict`. */
  type?: ImageType;
  /** This is the depth of a 3D image or the length of an array, by default 1. */
  depth?: number;
  /** A `1d-buffer` image may have its pixels in the first bytes of this buffer. */
  buffer?: WebCLBuffer;
}

/** A descriptor, as the package gives one. */
export type ImageInfo = ImageDescriptor & {
  channelOrder: number;
  channelType: number;
  height: number;
  rowPitch: number;
};

/** @internal */
export const DESCRIPTOR_KEYS = [
  "channelOrder",
  "channelType",
  "width",
  "height",
  "rowPitch",
  "type",
  "depth",
  "buffer",
] as const;

interface MemoryObjects {
  [CL.MEM_CONTEXT]: WebCLContext;
  [CL.MEM_ASSOCIATED_MEMOBJECT]: WebCLBuffer | null;
}

export abstract class WebCLMemoryObject extends Resource {
  /** @internal */
  static override readonly kind: typeof Resource.kind = {
    error: "INVALID_MEM_OBJECT",
    noun: "memory object",
  };
  /** @internal */
  readonly context: WebCLContext;
  /** @internal */
  override readonly handle: wasm.Memory;
  /** @internal */
  shared?: SharedObject;
  /** A sub-buffer, or an image over a buffer, has a parent. */
  readonly #parent: WebCLBuffer | null;

  /** @internal */
  constructor(context: WebCLContext, handle: wasm.Memory, parent: WebCLBuffer | null = null) {
    super();
    this.context = context;
    this.handle = handle;
    this.#parent = parent;
    context.family.add(this);
  }

  getInfo<Name extends number>(name: Name): Answer<Name, MemoryObjects> {
    const own: MemoryObjects = {
      [CL.MEM_CONTEXT]: this.live().context,
      [CL.MEM_ASSOCIATED_MEMOBJECT]: this.#parent,
    };
    return answer(name, own, this.handle);
  }

  getGLObjectInfo(): WebCLGLObjectInfo {
    this.live().context.need("KHR_gl_sharing");
    return Object.assign(new WebCLGLObjectInfo(), this.shared?.info);
  }

  /**
   * Gives the buffer that holds the bytes, from `MEM_OFFSET` on, or an image's packed pixels. Work that is submitted to
   * its `GPUDevice` sees the commands that have been awaited, and most that have been flushed.
   */
  getGPUBuffer(): WebGPU<"GPUBuffer"> {
    const { devices, own, platform } = this.live().context;
    const gpu =
      devices.find((device) => device.getGPUDevice()) ??
      fail("INVALID_OPERATION", "the context has no GPU device");
    platform.loop.wake();
    const buffer: GPUBuffer = this.handle.gpu_buffer(own, gpu.id);
    this.context.sharedBuffer(buffer).stand_for(this.handle);
    return buffer;
  }
}

export class WebCLBuffer extends WebCLMemoryObject {
  /** @internal */
  static override readonly kind = { ...WebCLMemoryObject.kind, noun: "buffer" };

  /** Gives a view of some of these bytes, which a kernel cannot leave. */
  createSubBuffer(flags: number, origin: number, size: number): WebCLBuffer {
    const handle = this.live().handle.sub_buffer(
      flags,
      toSize(origin, "the origin"),
      toSize(size, "the size"),
    );
    return new WebCLBuffer(this.context, handle, this);
  }
}

/** @internal */
export function createBuffer(
  context: WebCLContext,
  flags: number,
  size: number,
  data?: ArrayBufferView | null,
): WebCLBuffer {
  const bytes = toSize(size, "a buffer's size", "INVALID_BUFFER_SIZE");
  return new WebCLBuffer(
    context,
    wasm.Memory.buffer(context.own, flags, bytes, data == null ? undefined : toBytes(data)),
  );
}

type Format = Required<Omit<ImageDescriptor, "rowPitch" | "buffer">>;

export class WebCLImage extends WebCLMemoryObject {
  /** @internal */
  static override readonly kind = { ...WebCLMemoryObject.kind, noun: "image" };
  /** @internal */
  readonly format: Format;
  /** @internal */
  readonly pixelBytes: number;

  /** @internal */
  constructor(context: WebCLContext, handle: wasm.Memory, format: Format, parent?: WebCLBuffer) {
    super(context, handle, parent);
    this.format = format;
    this.pixelBytes = handle.query(CL.MEM_SIZE) / (format.width * format.height * format.depth);
  }

  /** With no argument, gives the image's descriptor. */
  override getInfo(): ImageInfo;
  override getInfo<Name extends number>(name: Name): Answer<Name, MemoryObjects>;
  override getInfo(name?: number): unknown {
    if (name !== undefined) return super.getInfo(name);
    const { type, depth, ...plain } = this.live().format;
    return { ...plain, rowPitch: plain.width * this.pixelBytes, ...(type !== "2d" && { type, depth }) };
  }
}

/** @internal */
export function createImage(
  context: WebCLContext,
  flags: number,
  descriptor: ImageDescriptor,
  data?: ArrayBufferView | null,
): WebCLImage {
  const { strict } = context.platform;
  wasm.check_flags(flags);
  if (typeof descriptor !== "object" || !descriptor) throw new TypeError("an image needs a descriptor");
  if (!strict) checkOptions(descriptor, DESCRIPTOR_KEYS);
  const { channelOrder = CL.RGBA, channelType = CL.UNORM_INT8, buffer } = descriptor;
  const type = String(descriptor.type ?? "2d") as ImageType;
  if (strict && type !== "2d") fail("INVALID_IMAGE_FORMAT_DESCRIPTOR", "WebCL 1.0 has only 2D images");
  const size = (key: keyof ImageDescriptor, absent: number) => {
    const value = descriptor[key] ?? absent;
    if (strict && typeof value !== "number") fail("INVALID_IMAGE_SIZE", `${key} must be a number`);
    return toSize(value, key, "INVALID_IMAGE_SIZE");
  };
  const width = size("width", 0);
  const height = size("height", type.startsWith("1d") ? 1 : 0);
  const depth = size("depth", 1);
  const format = { type, channelOrder, channelType, width, height, depth };
  const numbers = Float64Array.of(channelOrder, channelType, width, height, depth, size("rowPitch", 0));
  if (strict || buffer == null) {
    const pixels = data == null ? undefined : toBytes(data);
    return new WebCLImage(context, wasm.Memory.image(context.own, flags, type, numbers, pixels), format);
  }
  const handle = expect(buffer, WebCLBuffer).handle.image_over(
    context.own,
    flags,
    type,
    numbers,
    data != null,
  );
  return new WebCLImage(context, handle, format, buffer);
}
