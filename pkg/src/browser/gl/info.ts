import type { Ambient } from "../ambient.js";

/** Every field is absent for memory that was not made from a WebGL object. */
export class WebCLGLObjectInfo {
  glObject?: Ambient<"WebGLBuffer" | "WebGLRenderbuffer" | "WebGLTexture">;
  /** The type is one of the `GL_OBJECT_` constants. */
  type?: number;
  textureTarget?: number;
  mipmapLevel?: number;
}

/** @internal A WebGL object, and the way to its bytes. */
export interface SharedObject {
  info: WebCLGLObjectInfo;
  read(): Uint8Array;
  write(bytes: Uint8Array): void;
}

/** @internal Its pixels are RGBA. */
export interface SharedSurface extends SharedObject {
  width: number;
  height: number;
  channelType: number;
}
