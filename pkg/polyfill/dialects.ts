// The forms that WebCL had before 1.0, in Nokia's and Samsung's browsers. `docs/porting.md` lists them.

import {
  WebCL,
  WebCLBuffer,
  WebCLCommandQueue,
  WebCLContext,
  WebCLDevice,
  WebCLEvent,
  WebCLException,
  WebCLImage,
  WebCLKernel,
  WebCLMemoryObject,
  WebCLPlatform,
  WebCLProgram,
  WebCLSampler,
  WebCLUserEvent,
} from "../src/classes.js";
import { CL } from "../src/constants.js";
import { classOf } from "../src/convert.js";
import { VERSION } from "../src/device.js";
import { DESCRIPTOR_KEYS } from "../src/memory.js";
import { speakArguments, TYPES } from "./arguments.js";
import { adapt, add, alias, type Loose } from "./patch.js";

const isList = (value: Loose) => typeof value === "object" && typeof value?.length === "number";
const prefixed = (prefix: string, constants: object) =>
  Object.fromEntries(Object.entries(constants).map(([name, value]) => [prefix + name, value]));

function speakNames(): void {
  alias(WebCL, { getPlatformIDs: "getPlatforms", releaseCL: "releaseAll" });
  alias(WebCLPlatform, { getDeviceIDs: "getDevices", getPlatformInfo: "getInfo" });
  alias(WebCLDevice, { getDeviceInfo: "getInfo" });
  alias(WebCLContext, { getContextInfo: "getInfo", createProgramWithSource: "createProgram" });
  alias(WebCLProgram, {
    buildProgram: "build",
    getProgramBuildInfo: "getBuildInfo",
    getProgramInfo: "getInfo",
  });
  alias(WebCLKernel, { getKernelInfo: "getInfo", getKernelWorkGroupInfo: "getWorkGroupInfo" });
  alias(WebCLCommandQueue, { getCommandQueueInfo: "getInfo" });
  alias(WebCLMemoryObject, { getMemObjectInfo: "getInfo" });
  alias(WebCLSampler, { getSamplerInfo: "getInfo" });
  alias(WebCLEvent, { getEventInfo: "getInfo", getEventProfilingInfo: "getProfilingInfo" });
  alias(WebCLUserEvent, { setUserEventStatus: "setStatus" });
  for (const type of [
    WebCLContext,
    WebCLProgram,
    WebCLKernel,
    WebCLCommandQueue,
    WebCLMemoryObject,
    WebCLSampler,
    WebCLEvent,
  ]) {
    alias<{ release(): void }>(type, { releaseCL: "release", releaseCLResources: "release" });
  }
}

/** Those browsers shared with the page's WebGL context without being told which. */
function rememberWebGL(): () => Loose {
  let last: Loose;
  if (!globalThis.WebGLRenderingContext) return () => last;
  adapt(WebGLRenderingContext, "createBuffer", function () {
    last = new WeakRef(this);
    return [];
  });
  return () => last?.deref();
}

function speakContexts(webcl: WebCL): void {
  const lastWebGL = rememberWebGL();
  // Pages that insist on a GPU get the CPU device where there is none.
  adapt(WebCLPlatform, "getDevices", function (type) {
    return [type === CL.DEVICE_TYPE_GPU && this.scheduler.devices.length === 1 ? CL.DEVICE_TYPE_CPU : type];
  });
  const choice = ({ devices, deviceType }: Loose) =>
    devices && devices.length !== 0 ? [devices] : [webcl.platform, deviceType || undefined];
  adapt(WebCL, "createContext", (...args) => {
    const [first, second] = args;
    if (isList(first) && first[0] === CL.CONTEXT_PLATFORM) return [second];
    return classOf(first) === "Object" && Object.getPrototypeOf(first) === Object.prototype
      ? choice(first)
      : args;
  });
  const createShared = (properties: Loose) => {
    webcl.enableExtension("KHR_gl_sharing");
    const context: Loose = webcl.createContext(...(choice(properties ?? {}) as []));
    return Object.defineProperty(context, "gl", { get: () => properties?.sharedContext ?? lastWebGL() });
  };
  add(WebCL, {
    createContextFromType: (_, type) => webcl.createContext(webcl.platform, type),
    unloadCompiler() {},
    createSharedContext: (deviceType) => createShared({ deviceType }),
    getExtension: (name) => (/^khr_gl_sharing$/i.test(name) ? { createContext: createShared } : null),
  });
  adapt(WebCLContext, "createCommandQueue", (device, properties) => [
    isList(device) ? device[0] : device,
    properties,
  ]);
  // A misspelt flag is undefined.
  adapt(WebCLContext, "createBuffer", (flags, ...rest) => [flags ?? CL.MEM_READ_WRITE, ...rest]);
  adapt(WebCLContext, "createImage", (flags, format, ...rest) => {
    if (classOf(format) !== "Object") return [flags, format, ...rest];
    const descriptor = Object.fromEntries(DESCRIPTOR_KEYS.map((key) => [key, format[key]]));
    descriptor.channelType ??= format.channelDataType;
    if (typeof rest[0] !== "number") return [flags ?? CL.MEM_READ_WRITE, descriptor, ...rest];
    const [width, height, rowPitch, data] = rest;
    return [
      flags ?? CL.MEM_READ_WRITE,
      { ...descriptor, width, height, rowPitch: data ? rowPitch : 0 },
      data,
    ];
  });
  alias(WebCLContext, { createImage2D: "createImage" });
  add(WebCLContext, {
    createImage3D(flags, format, width, height, depth, rowPitch, slicePitch, data) {
      if (data && slicePitch && slicePitch !== rowPitch * height)
        throw new WebCLException(
          "INVALID_IMAGE_SIZE",
          "the slice pitch must be zero, or the rows' pitch times the height",
        );
      return this.createImage(flags, { ...format, type: "3d", depth }, width, height, rowPitch, data);
    },
  });
  adapt(WebCLBuffer, "createSubBuffer", (flags, region, size) =>
    classOf(region) === "Object" ? [flags, region.origin, region.size] : [flags, region, size],
  );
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

function speakCommands(): void {
  const queue = WebCLCommandQueue;
  adapt(queue, "enqueueNDRangeKernel", (kernel, ...rest) => {
    const [dimensions, offset, ...others] =
      isList(rest[1]) && !(rest[0] > 0 && !isList(rest[0])) ? [rest[1].length, ...rest] : rest;
    return [kernel, dimensions, offset || null, ...others];
  });
  adapt(queue, "enqueueCopyBuffer", (from, to, ...rest) => [
    from,
    to,
    ...(rest.length === 1 ? [0, 0] : []),
    ...rest,
  ]);
  for (const name of ["enqueueReadImage", "enqueueWriteImage"] as const) {
    // A slice pitch came after the row pitch.
    adapt(queue, name, (...args) => (typeof args[5] === "number" ? args.toSpliced(5, 1) : args));
  }
  for (const name of ["enqueueAcquireGLObjects", "enqueueReleaseGLObjects"] as const) {
    adapt(queue, name, (objects, ...rest) => [
      objects instanceof WebCLMemoryObject ? [objects] : objects,
      ...rest,
    ]);
  }
  adapt(queue, "finish", (callback, ...data) => [
    typeof callback === "function" ? () => callback(...data) : callback,
  ]);
  add(queue, {
    enqueueTask(kernel, ...events) {
      return this.enqueueNDRangeKernel(kernel, 1, null, [1], [1], ...events);
    },
  });
}

/** Gives the globals that differ from WebCL 1.0's. */
export function speakDialects(webcl: WebCL): object {
  speakNames();
  speakContexts(webcl);
  speakCommands();
  speakArguments();
  const constants = {
    ...prefixed("CL_", CL),
    ...prefixed("KERNEL_ARG_", TYPES),
    types: TYPES,
    version: VERSION,
  };
  Object.assign(WebCL.prototype, constants);

  // `new WebCL()` is the entry object, and the class has all its members.
  const members = (name: string | symbol) =>
    !(name in Function.prototype) && name !== "prototype" && name in webcl;
  const entry = new Proxy(WebCL, {
    construct: () => webcl,
    has: (type, name) => name in type || members(name),
    ownKeys: (type) => [...new Set([...Reflect.ownKeys(type), ...Object.keys(constants)])],
    getOwnPropertyDescriptor: (type, name) =>
      Reflect.getOwnPropertyDescriptor(type, name) ?? Reflect.getOwnPropertyDescriptor(constants, name),
    get(type, name) {
      const member = Reflect.get(members(name) ? webcl : type, name);
      return members(name) && typeof member === "function" ? member.bind(webcl) : member;
    },
  });
  class WebCLImageDescriptor {
    channelOrder = CL.RGBA;
    channelType = CL.UNORM_INT8;
    width = 0;
    height = 0;
    rowPitch = 0;
  }
  return { WebCL: entry, WebCLImageDescriptor, WebCLKernelArgumentTypes: TYPES };
}
