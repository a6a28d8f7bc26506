export type { Constants } from "./constants.js";
export { WebCLContext } from "./context.js";
export { WebCLEvent } from "./event.js";
export { type ErrorName, WebCLException } from "./exception.js";
export type { Gpu } from "./host.js";
export { type InitOptions, init } from "./init.js";
export { WebCLKernel } from "./kernel.js";
export type * from "./layout.js";
export {
  type ImageDescriptor,
  type ImageType,
  WebCLBuffer,
  WebCLImage,
  WebCLMemoryObject,
} from "./memory.js";
export type { WasmSource } from "./module.js";
export { WebCLDevice, WebCLPlatform } from "./platform.js";
export { type ProgramOptions, WebCLProgram } from "./program.js";
export { WebCLCommandQueue } from "./queue.js";
export { WebCLSampler } from "./sampler.js";
export type { ArgInfo, ScalarName, Value } from "./signature.js";
export type { Includes, Source } from "./source.js";
export {
  type Diagnostic,
  type TranslatedKernel,
  type TranslateOptions,
  type Translation,
  translate,
} from "./translate.js";
export { WebCL } from "./webcl.js";
