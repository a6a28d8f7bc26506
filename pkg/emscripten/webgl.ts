// One of the program's WebGL contexts, as `WebGl` in `crate/capi/src/boundary/program.rs` declares it.

import { reachBuffer, reachRenderbuffer, reachTexture } from "../src/browser/gl/bytes.js";
import type { SharedObject, SharedSurface } from "../src/browser/gl/info.js";
import type { GL } from "../src/browser/gl/state.js";
import { ERRORS } from "../src/webcl/constants.js";
import type { GlTables } from "./runtime.js";

/** Gives what `work` throws the number of its error. */
function refusing<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { name, message } = error as Error;
    throw { code: ERRORS[name as keyof typeof ERRORS] ?? ERRORS.OUT_OF_RESOURCES, message };
  }
}

function glObject(reach: () => SharedObject | SharedSurface) {
  const object = refusing(reach);
  return {
    shape: "width" in object ? Uint32Array.of(object.width, object.height, object.channelType) : undefined,
    read: () => refusing(object.read),
    // The bytes are a view of the driver's memory, and a surface needs them at the start of a buffer.
    write: (bytes: Uint8Array) => refusing(() => object.write(bytes.slice())),
  };
}

export function webGl(gl: GL, tables: GlTables) {
  return {
    buffer: (name: number) => glObject(() => reachBuffer(gl, tables.buffers[name] as WebGLBuffer)),
    renderbuffer: (name: number) =>
      glObject(() => reachRenderbuffer(gl, tables.renderbuffers[name] as WebGLRenderbuffer)),
    texture: (name: number, target: number, level: number) =>
      glObject(() => reachTexture(gl, target, level, tables.textures[name] as WebGLTexture)),
  };
}
