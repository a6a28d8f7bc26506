// What both the full package and `webcl-wgpu/kernels` export about calls. No file of this folder needs the wasm module.

export type { Bytes, ConstPointer, Image, Kernel, Pointer } from "./function.js";
export type { Pixels, SamplerOptions } from "./images.js";
export type { Range } from "./range.js";
export { type Parameter, pack, unpack, zeroed } from "./structs.js";
