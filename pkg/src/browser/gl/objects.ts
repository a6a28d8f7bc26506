// KHR_gl_sharing, by copying: memory that is made from one of WebGL's objects.

import { check_flags } from "../../../wasm/webcl.js";
import type { WebCLContext } from "../../webcl/context.js";
import { toList } from "../../webcl/convert.js";
import { fail } from "../../webcl/exception.js";
import {
  createBuffer,
  createImage,
  type WebCLBuffer,
  type WebCLImage,
  WebCLMemoryObject,
} from "../../webcl/memory.js";
import { expect } from "../../webcl/resource.js";
import { reachBuffer, reachRenderbuffer, reachTexture } from "./bytes.js";
import type { SharedObject, SharedSurface } from "./info.js";
import type { GL } from "./state.js";

export type { GL };

function glOf(context: WebCLContext): GL {
  return (
    context.need("KHR_gl_sharing").gl ??
    fail("INVALID_CONTEXT", "the context was made without a WebGL context")
  );
}

/** @internal */
export function sharedObjects(
  context: WebCLContext,
  memories: readonly WebCLMemoryObject[],
): [WebCLMemoryObject, SharedObject][] {
  glOf(context);
  return toList(memories, "the memory objects").map((memory) => {
    if (memory instanceof WebCLMemoryObject && !memory.live().shared)
      fail("INVALID_GL_OBJECT", "the memory was not made from a WebGL object");
    return [memory, expect(memory, WebCLMemoryObject, context).shared as SharedObject];
  });
}

function checkedGl(context: WebCLContext, flags: number): GL {
  const gl = glOf(context);
  check_flags(flags);
  return gl;
}

/** @internal */
export function shareBuffer(context: WebCLContext, flags: number, buffer: WebGLBuffer): WebCLBuffer {
  const shared = reachBuffer(checkedGl(context, flags), buffer);
  const bytes = shared.read();
  return Object.assign(createBuffer(context, flags, bytes.length, bytes), { shared });
}

function shareSurface(context: WebCLContext, flags: number, shared: SharedSurface): WebCLImage {
  const { width, height, channelType } = shared;
  return Object.assign(createImage(context, flags, { width, height, channelType }, shared.read()), {
    shared,
  });
}

/** @internal */
export function shareRenderbuffer(
  context: WebCLContext,
  flags: number,
  renderbuffer: WebGLRenderbuffer,
): WebCLImage {
  return shareSurface(context, flags, reachRenderbuffer(checkedGl(context, flags), renderbuffer));
}

/** @internal */
export function shareTexture(
  context: WebCLContext,
  flags: number,
  target: number,
  level: number,
  texture: WebGLTexture,
): WebCLImage {
  return shareSurface(context, flags, reachTexture(checkedGl(context, flags), target, level, texture));
}
