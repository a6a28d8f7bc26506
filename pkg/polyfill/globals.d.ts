import type * as api from "../dist/index.js";

declare global {
  /** `ready` gives the same object once the GPU device, if there is one, has been added. */
  var webcl: api.WebCL & { ready: Promise<api.WebCL> };
  var WEBCL_OPTIONS: api.InitOptions | undefined;
  var WebCL: typeof api.WebCL;
  type WebCL = api.WebCL;
  var WebCLBuffer: typeof api.WebCLBuffer;
  type WebCLBuffer = api.WebCLBuffer;
  var WebCLCommandQueue: typeof api.WebCLCommandQueue;
  type WebCLCommandQueue = api.WebCLCommandQueue;
  var WebCLContext: typeof api.WebCLContext;
  type WebCLContext = api.WebCLContext;
  var WebCLDevice: typeof api.WebCLDevice;
  type WebCLDevice = api.WebCLDevice;
  var WebCLEvent: typeof api.WebCLEvent;
  type WebCLEvent = api.WebCLEvent;
  var WebCLException: typeof api.WebCLException;
  type WebCLException = api.WebCLException;
  var WebCLImage: typeof api.WebCLImage;
  type WebCLImage = api.WebCLImage;
  var WebCLKernel: typeof api.WebCLKernel;
  type WebCLKernel = api.WebCLKernel;
  var WebCLMemoryObject: typeof api.WebCLMemoryObject;
  type WebCLMemoryObject = api.WebCLMemoryObject;
  var WebCLPlatform: typeof api.WebCLPlatform;
  type WebCLPlatform = api.WebCLPlatform;
  var WebCLProgram: typeof api.WebCLProgram;
  type WebCLProgram = api.WebCLProgram;
  var WebCLSampler: typeof api.WebCLSampler;
  type WebCLSampler = api.WebCLSampler;
  var WebCLUserEvent: typeof api.WebCLUserEvent;
  type WebCLUserEvent = api.WebCLUserEvent;
}
