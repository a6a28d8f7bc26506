// The app's own buffers and textures, as WebCL's memory objects.

import * as wasm from "../../wasm/webcl.js";
import { standIn } from "../browser/host.js";
import {
  copyFromTexture,
  copyToTexture,
  formatOf,
  TEXTURE_COPY_DST,
  TEXTURE_COPY_SRC,
} from "../browser/textures.js";
import type { WebCLContext } from "./context.js";
import { classOf } from "./convert.js";
import type { WebCLDevice } from "./device.js";
import { fail } from "./exception.js";
import { createImage, WebCLBuffer, type WebCLImage } from "./memory.js";

/** This counts the copies to each texture that were done again, after a launch before them was suspended. */
const repeatedWrites = new WeakMap<GPUTexture, number>();

/** Dawn's objects in Node have no tag, and their classes are not global. */
function expectClass(value: unknown, name: string): void {
  if (classOf(value) !== name && value?.constructor?.name !== name) {
    throw new TypeError(`expected a ${name}, but got ${classOf(value)}`);
  }
}

function gpuOf({ devices }: WebCLContext): WebCLDevice {
  return (
    devices.find((device) => device.getGPUDevice()) ??
    fail("INVALID_CONTEXT", "the context has no GPU device")
  );
}

/** @internal */
export function wrapGPUBuffer(context: WebCLContext, flags: number, buffer: GPUBuffer): WebCLBuffer {
  expectClass(buffer, "GPUBuffer");
  const shared = context.sharedBuffer(buffer);
  // wgpu cannot take a buffer that it has not made.
  const handle = standIn(
    gpuOf(context).getGPUDevice() as GPUDevice,
    "createBuffer",
    () => buffer,
    () => wasm.Memory.shared(context.own, flags, shared, buffer.size, buffer.usage),
  );
  return new WebCLBuffer(context, handle);
}

/** Gives the descriptor of an image like the texture, if the texture can be copied in this direction. */
function describeTexture(texture: GPUTexture, isSource: boolean) {
  expectClass(texture, "GPUTexture");
  const { width, height, depthOrArrayLayers: depth, dimension } = texture;
  const format = formatOf(texture);
  if (!format) fail("IMAGE_FORMAT_NOT_SUPPORTED", `OpenCL has no image format like ${texture.format}`);
  if (texture.sampleCount !== 1) fail("INVALID_VALUE", "a multisampled texture cannot be copied");
  if (!(texture.usage & (isSource ? TEXTURE_COPY_SRC : TEXTURE_COPY_DST))) {
    fail("INVALID_VALUE", `the texture's usage must include ${isSource ? "COPY_SRC" : "COPY_DST"}`);
  }
  const { channelOrder, channelType } = format;
  const type = dimension === "2d" && depth > 1 ? ("2d-array" as const) : dimension;
  return { channelOrder, channelType, width, height, depth, type };
}

/** @internal */
export function copyGPUTexture(context: WebCLContext, flags: number, texture: GPUTexture): WebCLImage {
  const queue = context.createCommandQueue(gpuOf(context));
  const image = createImage(context, flags, describeTexture(texture, true));
  queue.enqueueCopyGPUTextureToImage(texture, image);
  queue.release();
  return image;
}

/** @internal Checks a copy between an image and a texture. Gives the function that does it, on the image's buffer. */
export function textureCopy(
  device: WebCLDevice,
  { format }: WebCLImage,
  texture: GPUTexture,
  isToImage: boolean,
): (pixels: GPUBuffer) => void {
  const gpu = device.getGPUDevice() ?? fail("INVALID_OPERATION", "the CPU device cannot copy a texture");
  const like = describeTexture(texture, isToImage);
  if (like.channelOrder !== format.channelOrder || like.channelType !== format.channelType) {
    fail("IMAGE_FORMAT_MISMATCH", `the image's format is not the texture's ${texture.format}`);
  }
  const [ours, theirs] = [format, like].map(({ width, height, depth }) => `${width} x ${height} x ${depth}`);
  if (ours !== theirs) fail("INVALID_VALUE", `the image has ${ours} pixels, and the texture ${theirs}`);
  let writesBefore: number | undefined;
  return (pixels) => {
    const writes = repeatedWrites.get(texture) ?? 0;
    if (!isToImage) {
      if (writesBefore !== undefined) repeatedWrites.set(texture, writes + 1);
      copyToTexture(gpu, pixels, texture);
    } else if (writes !== writesBefore) {
      // Otherwise the first copy was right, and the texture may have changed since.
      copyFromTexture(gpu, texture, pixels);
    }
    writesBefore = writes;
  };
}
