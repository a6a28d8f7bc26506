// WebCL's classes, which the polyfill makes global.

export { WebCLGLObjectInfo } from "../browser/gl/info.js";
export { WebCLContext } from "./context.js";
export { WebCLDevice } from "./device.js";
export { WebCLEvent, WebCLUserEvent } from "./event.js";
export { WebCLException } from "./exception.js";
export { WebCLKernel } from "./kernel.js";
export { WebCLBuffer, WebCLImage, WebCLMemoryObject } from "./memory.js";
export { WebCLPlatform } from "./platform.js";
export { WebCLProgram } from "./program.js";
export { WebCLCommandQueue } from "./queue.js";
export { WebCLSampler } from "./sampler.js";
export { WebCL } from "./webcl.js";
