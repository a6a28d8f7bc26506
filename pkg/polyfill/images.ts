// Images in the old dialects: sizes as arguments, and a slice pitch after each row pitch.

import { WebCLCommandQueue, WebCLContext, WebCLImage } from "../src/webcl/classes.js";
import { CL } from "../src/webcl/constants.js";
import { classOf } from "../src/webcl/convert.js";
import { DESCRIPTOR_KEYS } from "../src/webcl/memory.js";
import { adapt, add, alias, type Loose, wrap } from "./patch.js";

export class WebCLImageDescriptor {
  channelOrder = CL.RGBA;
  channelType = CL.UNORM_INT8;
  width = 0;
  height = 0;
  rowPitch = 0;
}

/** Gives the bytes of `data` from the start of a slice on. */
function fromSlice(data: ArrayBufferView, slice: number, slicePitch: number): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).subarray(slice * slicePitch);
}

function addCreation(): void {
  adapt(WebCLContext, "createImage", (givenFlags, format, ...rest) => {
    if (classOf(format) !== "Object") return [givenFlags, format, ...rest];
    const flags = givenFlags ?? CL.MEM_READ_WRITE;
    const descriptor = Object.fromEntries(DESCRIPTOR_KEYS.map((key) => [key, format[key]]));
    descriptor.channelType ??= format.channelDataType;
    if (typeof rest[0] !== "number") return [flags, descriptor, ...rest];
    const [width, height, rowPitch, data] = rest;
    return [flags, { ...descriptor, width, height, rowPitch: data ? rowPitch : 0 }, data];
  });
  alias(WebCLContext, { createImage2D: "createImage" });
  add(WebCLContext, {
    createImage3D(flags, format, width, height, depth, rowPitch, slicePitch, data) {
      const create = (pixels: Loose) =>
        this.createImage(flags, { ...format, type: "3d", depth }, width, height, rowPitch, pixels);
      if (!data || !slicePitch) return create(data);
      const image = create(null);
      const queue = this.createCommandQueue();
      try {
        queue.enqueueWriteImage(image, true, [0, 0, 0], [width, height, depth], rowPitch, slicePitch, data);
      } finally {
        queue.release();
      }
      return image;
    },
  });
}

/** WebCL 1.0's calls have no slice pitch, so each slice is a command, and the last one waits for the others. */
function addTransfers(): void {
  for (const name of ["enqueueReadImage", "enqueueWriteImage"] as const) {
    wrap(WebCLCommandQueue, name, (transfer, ...args) => {
      if (typeof args[5] !== "number") return transfer(...args);
      const [image, blocking, origin, region, rowPitch, slicePitch, data, waitList, event] = args;
      const [width, height, depth = 1] = region;
      if (!slicePitch || !(depth > 1)) return transfer(...args.toSpliced(5, 1));

      const [x, y, z] = origin;
      const transferSlice = (slice: number, ...events: Loose[]) => {
        const bytes = fromSlice(data, slice, slicePitch);
        return transfer(image, blocking, [x, y, z + slice], [width, height, 1], rowPitch, bytes, ...events);
      };
      const earlier = Array.from({ length: depth - 1 }, (_, slice) => transferSlice(slice, waitList));
      return transferSlice(depth - 1, earlier, event);
    });
  }
}

export function addOldImages(): void {
  addCreation();
  addTransfers();
  add(WebCLImage, {
    getImageInfo(name) {
      const { width, height, rowPitch, ...format } = this.getInfo();
      const info: Record<number, unknown> = {
        [CL.IMAGE_WIDTH]: width,
        [CL.IMAGE_HEIGHT]: height,
        [CL.IMAGE_ROW_PITCH]: rowPitch,
        [CL.IMAGE_ELEMENT_SIZE]: rowPitch / width,
        [CL.IMAGE_FORMAT]: { ...format, channelDataType: format.channelType },
      };
      return info[name];
    },
  });
}
