// The modules of this folder use only the package's public API, so they run in a page and in Node alike.

import { init } from "webcl-wgpu";
import { ARRAYS } from "./built/case.mjs";

let opening;

/** Gives the type of the default device, which all later calls use. */
export async function start(options) {
  opening = init(options);
  const webcl = await opening;
  for (const extension of ["KHR_fp16", "KHR_fp64"]) webcl.enableExtension(extension);
  const type = webcl.getPlatforms()[0].getDevices()[0].getInfo(webcl.DEVICE_TYPE);
  return type === webcl.DEVICE_TYPE_GPU ? "gpu" : "cpu";
}

/** Runs `body` in a context of its own. Gives the faults that it lists, or the one that it throws. */
export async function faultsOf(body) {
  const webcl = await opening;
  const context = webcl.createContext();
  try {
    return await body(new Session(webcl, context));
  } catch (error) {
    return [`${error.name}: ${error.message}`];
  } finally {
    context.releaseAll();
  }
}

class Session {
  constructor(webcl, context) {
    Object.assign(this, { webcl, context, queue: context.createCommandQueue() });
  }

  /** A buffer of these bytes, or an image if there is a descriptor. */
  upload(bytes, image) {
    const flags = this.webcl.MEM_READ_WRITE;
    return image
      ? this.context.createImage(flags, image, bytes)
      : this.context.createBuffer(flags, bytes.length, bytes);
  }

  /** All of a buffer or image, as an array of an OpenCL scalar type. */
  async download(memory, type) {
    const { webcl, queue } = this;
    const bytes = new Uint8Array(memory.getInfo(webcl.MEM_SIZE));
    if (memory.getInfo(webcl.MEM_TYPE) === webcl.MEM_OBJECT_BUFFER) {
      await queue.enqueueReadBuffer(memory, false, 0, bytes.length, bytes);
    } else {
      const { width, height, depth = 1 } = memory.getInfo();
      await queue.enqueueReadImage(memory, false, [0, 0, 0], [width, height, depth], 0, bytes);
    }
    return new ARRAYS[type](bytes.buffer);
  }
}

export function rawValue(bytes) {
  return Uint8Array.from(bytes).buffer;
}
