// Buffers, sub-buffers and images.

import type * as wasm from "../wasm/webcl.js";
import type { WebGPU } from "./ambient.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { type Answer, answer, checkOptions, toBytes, toList, toSize, toSizes } from "./convert.js";
import { fail } from "./exception.js";
import { type SharedObject, WebCLGLObjectInfo } from "./gl/info.js";
import { type Extent, extent, type Place, place } from "./place.js";
import { Resource } from "./resource.js";

export type ImageType = "1d" | "1d-buffer" | "1d-array" | "2d" | "2d-array" | "3d";

export interface ImageDescriptor {
  /** By default `RGBA`. */
  channelOrder?: number;
  /** By default `UNORM_INT8`. */
  channelType?: number;
  width: number;
  /** 1 for the 1D types. */
  height: number;
  /** The bytes from one row of the given data to the next. Zero means packed. */
  rowPitch?: number;
  /** By default `2d`, which is the only type under `strict`. */
  type?: ImageType;
  /** The depth of a 3D image or the length of an array. By default 1. */
  depth?: number;
}

/** A descriptor, as the package gives one. */
export type ImageInfo = ImageDescriptor & { channelOrder: number; channelType: number; rowPitch: number };

/** @internal */
export const DESCRIPTOR_KEYS = [
  "channelOrder",
  "channelType",
  "width",
  "height",
  "rowPitch",
  "type",
  "depth",
] as const;

const IMAGE_TYPES = {
  "1d": CL.MEM_OBJECT_IMAGE1D,
  "1d-buffer": CL.MEM_OBJECT_IMAGE1D_BUFFER,
  "1d-array": CL.MEM_OBJECT_IMAGE1D_ARRAY,
  "2d": CL.MEM_OBJECT_IMAGE2D,
  "2d-array": CL.MEM_OBJECT_IMAGE2D_ARRAY,
  "3d": CL.MEM_OBJECT_IMAGE3D,
};
const CHANNEL_ORDERS = [CL.R, CL.RGBx] as const;
const CHANNEL_TYPES = [CL.SNORM_INT8, CL.FLOAT] as const;

/** @internal */
export function checkFlags(flags: number): void {
  if (flags !== CL.MEM_READ_WRITE && flags !== CL.MEM_READ_ONLY && flags !== CL.MEM_WRITE_ONLY) {
    fail("INVALID_VALUE", `the flags must be MEM_READ_WRITE, MEM_READ_ONLY or MEM_WRITE_ONLY, not ${flags}`);
  }
}

function memoryInfo(memory: WebCLMemoryObject) {
  return {
    [CL.MEM_TYPE]: memory instanceof WebCLImage ? IMAGE_TYPES[memory.format.type] : CL.MEM_OBJECT_BUFFER,
    [CL.MEM_FLAGS]: memory.flags,
    [CL.MEM_SIZE]: memory.handle.size(),
    [CL.MEM_CONTEXT]: memory.context,
    [CL.MEM_ASSOCIATED_MEMOBJECT]: memory.within?.parent ?? null,
    [CL.MEM_OFFSET]: memory.within?.origin ?? 0,
  };
}
type MemoryInfo = ReturnType<typeof memoryInfo>;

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
  readonly flags: number;
  /** @internal Where a sub-buffer is. */
  within?: { parent: WebCLBuffer; origin: number };
  /** @internal */
  shared?: SharedObject;

  /** @internal */
  constructor(context: WebCLContext, handle: wasm.Memory, flags: number) {
    super();
    this.context = context;
    this.handle = handle;
    this.flags = flags;
    context.family.add(this);
  }

  getInfo<Name extends number>(name: Name): Answer<MemoryInfo, Name> {
    return answer(memoryInfo(this.live()), name);
  }

  getGLObjectInfo(): WebCLGLObjectInfo {
    this.live().context.need("KHR_gl_sharing");
    return Object.assign(new WebCLGLObjectInfo(), this.shared?.info);
  }

  /**
   * The buffer that holds the bytes, from `MEM_OFFSET` on, or an image's packed pixels. Work that is submitted to
   * its `GPUDevice` sees the commands that have been awaited, and most that have been flushed.
   */
  getGPUBuffer(): WebGPU<"GPUBuffer"> {
    const gpu = this.live().context.devices.find(({ type }) => type === CL.DEVICE_TYPE_GPU);
    return (gpu ?? fail("INVALID_OPERATION", "the context has no GPU device")).handle.gpuBuffer(this.handle);
  }
}

export class WebCLBuffer extends WebCLMemoryObject {
  /** @internal */
  static override readonly kind = { ...WebCLMemoryObject.kind, noun: "buffer" };

  /** A view of some of these bytes, which a kernel cannot leave. */
  createSubBuffer(flags: number, origin: number, size: number): WebCLBuffer {
    if (this.live().within) fail("INVALID_MEM_OBJECT", "a sub-buffer cannot have sub-buffers");
    checkFlags(flags);
    if (this.flags !== CL.MEM_READ_WRITE && flags !== this.flags) {
      fail("INVALID_VALUE", "a sub-buffer cannot allow an access that its buffer does not");
    }
    const start = toSize(origin, "the origin");
    const buffer = new WebCLBuffer(
      this.context,
      this.handle.subBuffer(start, toSize(size, "the size")),
      flags,
    );
    buffer.within = { parent: this, origin: start };
    return buffer;
  }
}

/** @internal */
export function createBuffer(
  context: WebCLContext,
  flags: number,
  size: number,
  data?: ArrayBufferView | null,
): WebCLBuffer {
  checkFlags(flags);
  const bytes = toSize(size, "a buffer's size", "INVALID_BUFFER_SIZE");
  const buffer = new WebCLBuffer(context, context.devices[0].handle.createBuffer(bytes), flags);
  return fill(buffer, () => {
    if (data != null) writeAll(buffer, data, [bytes], 0);
  });
}

type Format = Required<Omit<ImageDescriptor, "rowPitch">>;

export class WebCLImage extends WebCLMemoryObject {
  /** @internal */
  static override readonly kind = { ...WebCLMemoryObject.kind, noun: "image" };
  /** @internal */
  readonly format: Format;
  /** @internal */
  readonly pixelBytes: number;

  /** @internal */
  constructor(context: WebCLContext, flags: number, format: Format) {
    const { type, channelOrder, channelType, width, height, depth } = format;
    super(
      context,
      context.devices[0].handle.createImage(type, channelOrder, channelType, width, height, depth),
      flags,
    );
    this.format = format;
    this.pixelBytes = this.handle.size() / (width * height * depth);
  }

  /** With no argument, the image's descriptor. */
  override getInfo(): ImageInfo;
  override getInfo<Name extends number>(name: Name): Answer<MemoryInfo, Name>;
  override getInfo(name?: number): unknown {
    if (name !== undefined) return super.getInfo(name);
    const { type, depth, ...plain } = this.live().format;
    return { ...plain, rowPitch: plain.width * this.pixelBytes, ...(type !== "2d" && { type, depth }) };
  }

  /** @internal Where the bytes of some pixels are. */
  locate(origin: ArrayLike<number>, region: ArrayLike<number>): [Place, Extent] {
    const { width, height, depth } = this.format;
    const length = !this.context.scheduler.strict && toList(origin, "the origin").length === 3 ? 3 : 2;
    const [x = 0, y = 0, z = 0] = toSizes(origin, length, "the origin");
    const [columns = 1, rows = 1, slices = 1] = toSizes(region, length, "the region");
    if (columns === 0 || x + columns > width || y + rows > height || z + slices > depth) {
      fail(
        "INVALID_VALUE",
        `the region is empty, or not inside the image's ${width} x ${height} x ${depth} pixels`,
      );
    }
    const rowBytes = width * this.pixelBytes;
    return [
      place([x * this.pixelBytes, y, z], rowBytes, rowBytes * height),
      extent([columns * this.pixelBytes, rows, slices]),
    ];
  }
}

/** @internal */
export function createImage(
  context: WebCLContext,
  flags: number,
  descriptor: ImageDescriptor,
  data?: ArrayBufferView | null,
): WebCLImage {
  checkFlags(flags);
  if (typeof descriptor !== "object" || !descriptor) throw new TypeError("an image needs a descriptor");
  if (!context.scheduler.strict) checkOptions(descriptor, DESCRIPTOR_KEYS);
  const { channelOrder = CL.RGBA, channelType = CL.UNORM_INT8, type = "2d" } = descriptor;
  const isAmong = (value: number, [first, last]: readonly [number, number]) =>
    value >= first && value <= last;
  if (!isAmong(channelOrder, CHANNEL_ORDERS) || !isAmong(channelType, CHANNEL_TYPES)) {
    fail("INVALID_IMAGE_FORMAT_DESCRIPTOR", "channelOrder or channelType is not one of WebCL's constants");
  }
  if (context.scheduler.strict && type !== "2d")
    fail("INVALID_IMAGE_FORMAT_DESCRIPTOR", "WebCL 1.0 has only 2D images");
  const size = (key: keyof ImageDescriptor, absent: number) => {
    const value = descriptor[key] ?? absent;
    if (context.scheduler.strict && typeof value !== "number")
      fail("INVALID_IMAGE_SIZE", `${key} must be a number`);
    return toSize(value, key, "INVALID_IMAGE_SIZE");
  };
  const [width, height, depth, rowPitch] = [
    size("width", 0),
    size("height", 0),
    size("depth", 1),
    size("rowPitch", 0),
  ];

  const image = new WebCLImage(context, flags, {
    type: String(type) as ImageType,
    channelOrder,
    channelType,
    width,
    height,
    depth,
  });
  return fill(image, () => {
    const rowBytes = width * image.pixelBytes;
    if (rowPitch !== 0 && (data == null || rowPitch < rowBytes)) {
      fail("INVALID_IMAGE_SIZE", `rowPitch must be zero, or with data at least ${rowBytes}`);
    }
    if (data != null) writeAll(image, data, [rowBytes, height * depth], rowPitch);
  });
}

/** Gives new memory its first contents, or frees it if that fails. */
function fill<T extends WebCLMemoryObject>(memory: T, write: () => void): T {
  try {
    write();
    return memory;
  } catch (error) {
    memory.release();
    throw error;
  }
}

function writeAll(
  memory: WebCLMemoryObject,
  data: ArrayBufferView,
  [rowBytes, rows = 1]: [number, number?],
  rowPitch: number,
): void {
  const bytes = toBytes(data);
  const needed = (rowPitch || rowBytes) * (rows - 1) + rowBytes;
  if (bytes.length < needed)
    fail("INVALID_HOST_PTR", `the data has ${bytes.length} bytes, but must have ${needed}`);
  memory.handle.fill(bytes, place([], rowPitch), extent([rowBytes, rows]));
}
