// What `library.js` lends the driver of Emscripten's runtime.

import type { GL } from "../src/browser/gl/state.js";
import type { Gpu } from "../src/browser/host.js";

/** This is `Module.webcl`. The page may fill in the options, and the driver adds the rest before `main` runs. */
export interface ModuleMember {
  /** These stand in for the native driver's environment variables. */
  settings?: Record<string, string | number>;
  /** This stands in for `navigator.gpu`. Null means no GPU device. */
  gpu?: Gpu | null;
  gpuDevice?: GPUDevice;
  gpuBuffer?(memory: number): GPUBufferBinding;
}

/** Emscripten's tables of WebGL objects, by the numbers that the program has for them. */
export interface GlTables {
  contexts: Record<number, { GLctx?: GL } | null>;
  currentContext?: { GLctx?: GL } | null;
  buffers: WebGLBuffer[];
  renderbuffers: WebGLRenderbuffer[];
  textures: WebGLTexture[];
}

export interface Runtime {
  member: ModuleMember;
  /** The event loop is sure to run while a call waits. Otherwise the GPU device must be able to block. */
  reachesEventLoop: boolean;
  /** The program's own threads make all its calls, and may hold a lock that an event's callback needs. */
  defersCallbacks: boolean;
  memory(): ArrayBufferLike;
  calloc(count: number, size: number): number;
  free(block: number): void;
  tableEntry(index: number): (...words: number[]) => void;
  /** Writes to the program's standard output. */
  print(start: number, length: number): void;
  printError(text: string): void;
  readFile(path: string): Uint8Array | undefined;
  gl(): GlTables | undefined;
  hasExited(): boolean;
  /** Takes what a callback threw outside any call of the program's, which may be its way to exit. */
  handleException(thrown: unknown): void;
}
