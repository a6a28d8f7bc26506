// The forms that WebCL had before 1.0, in Nokia's and Samsung's browsers. `docs/porting.md` lists them.

import {
  WebCL,
  WebCLBuffer,
  WebCLCommandQueue,
  WebCLContext,
  WebCLDevice,
  WebCLEvent,
  WebCLKernel,
  WebCLMemoryObject,
  WebCLPlatform,
  WebCLProgram,
  WebCLSampler,
  WebCLUserEvent,
} from "../src/webcl/classes.js";
import { CL } from "../src/webcl/constants.js";
import { classOf } from "../src/webcl/convert.js";
import { VERSION } from "../src/webcl/device.js";
import { addOldArguments, TYPES } from "./arguments.js";
import { addOldImages, WebCLImageDescriptor } from "./images.js";
import { reportOldLimits } from "./limits.js";
import { adapt, add, alias, type Loose } from "./patch.js";

const isList = (value: Loose) => typeof value === "object" && typeof value?.length === "number";
const prefixed = (prefix: string, constants: object) =>
  Object.fromEntries(Object.entries(constants).map(([name, value]) => [prefix + name, value]));

function addOldNames(): void {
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

/** The old browsers shared buffers with the page's WebGL context without being told which one it was. */
function trackLastWebGLContext(): () => Loose {
  let last: Loose;
  if (!globalThis.WebGLRenderingContext) return () => last;
  adapt(WebGLRenderingContext, "createBuffer", function () {
    last = new WeakRef(this);
    return [];
  });
  return () => last?.deref();
}

function addOldContexts(webcl: WebCL): void {
  const lastWebGL = trackLastWebGLContext();
  // Pages that insist on a GPU get the CPU device where there is none.
  adapt(WebCLPlatform, "getDevices", function (type) {
    return [type === CL.DEVICE_TYPE_GPU && this.devices.length === 1 ? CL.DEVICE_TYPE_CPU : type];
  });
  const deviceArguments = ({ devices, deviceType }: Loose) =>
    devices && devices.length !== 0 ? [devices] : [webcl.platform, deviceType || undefined];
  adapt(WebCL, "createContext", (...args) => {
    const [first, second] = args;
    if (isList(first) && first[0] === CL.CONTEXT_PLATFORM) return [second];
    const isProperties = classOf(first) === "Object" && Object.getPrototypeOf(first) === Object.prototype;
    return isProperties ? deviceArguments(first) : args;
  });
  const createShared = (properties: Loose) => {
    webcl.enableExtension("KHR_gl_sharing");
    const context: Loose = webcl.createContext(...(deviceArguments(properties ?? {}) as []));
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
  // A page that misspells a flag passes `undefined`.
  adapt(WebCLContext, "createBuffer", (flags, ...rest) => [flags ?? CL.MEM_READ_WRITE, ...rest]);
  adapt(WebCLBuffer, "createSubBuffer", (flags, region, size) =>
    classOf(region) === "Object" ? [flags, region.origin, region.size] : [flags, region, size],
  );
}

function addOldCommands(): void {
  const queue = WebCLCommandQueue;
  adapt(queue, "enqueueNDRangeKernel", (kernel, ...rest) => {
    const [first, second] = rest;
    // Samsung's form starts with the offset, which may be 0 or null, and has no count of dimensions.
    const lacksDimensions = isList(second) && (isList(first) || !(first > 0));
    const [dimensions, offset, ...others] = lacksDimensions ? [second.length, ...rest] : rest;
    return [kernel, dimensions, offset || null, ...others];
  });
  // Samsung's form has a size and no offsets.
  adapt(queue, "enqueueCopyBuffer", (from, to, ...rest) =>
    rest.length === 1 ? [from, to, 0, 0, ...rest] : [from, to, ...rest],
  );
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

/** Adds the old forms to the classes, and gives the globals that differ from WebCL 1.0's. */
export function addDialects(webcl: WebCL): object {
  addOldNames();
  addOldContexts(webcl);
  addOldCommands();
  addOldArguments();
  addOldImages();
  reportOldLimits();
  const constants = {
    ...prefixed("CL_", CL),
    ...prefixed("KERNEL_ARG_", TYPES),
    types: TYPES,
    version: VERSION,
  };
  Object.assign(WebCL.prototype, constants);

  // `new WebCL()` is the entry object, and the class has all its members.
  const isMember = (name: string | symbol) =>
    !(name in Function.prototype) && name !== "prototype" && name in webcl;
  const entry = new Proxy(WebCL, {
    construct: () => webcl,
    has: (type, name) => name in type || isMember(name),
    ownKeys: (type) => [...new Set([...Reflect.ownKeys(type), ...Object.keys(constants)])],
    getOwnPropertyDescriptor: (type, name) =>
      Reflect.getOwnPropertyDescriptor(type, name) ?? Reflect.getOwnPropertyDescriptor(constants, name),
    get(type, name) {
      const member = Reflect.get(isMember(name) ? webcl : type, name);
      return isMember(name) && typeof member === "function" ? member.bind(webcl) : member;
    },
  });
  return { WebCL: entry, WebCLImageDescriptor, WebCLKernelArgumentTypes: TYPES };
}
