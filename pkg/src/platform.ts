// The one platform, and its one device: the WebGPU adapter.

import type * as wasm from "../wasm/webcl.js";
import { CL } from "./constants.js";
import { answer } from "./convert.js";
import { fail } from "./exception.js";

/** @internal */
export interface Limits {
  bufferBytes: number;
  localBytes: number;
  localItems: number;
  imageSide: number;
  imageDepth: number;
  subBufferAlignment: number;
  extensions: string[];
}

const NAME = "webcl-wgpu";
const PROFILE = "WEBCL_PROFILE";
const VERSION = `WebCL 1.0 ${NAME}`;
const DEVICE_TYPES =
  CL.DEVICE_TYPE_DEFAULT | CL.DEVICE_TYPE_CPU | CL.DEVICE_TYPE_GPU | CL.DEVICE_TYPE_ACCELERATOR;

abstract class Extensible {
  /** WebCL's own extensions, of which there are none. Those of the language are in `DEVICE_EXTENSIONS`. */
  getSupportedExtensions(): string[] {
    return [];
  }

  enableExtension(name: string): boolean {
    return this.getSupportedExtensions().includes(name);
  }
}

function platformInfo(platform: WebCLPlatform) {
  return {
    [CL.PLATFORM_PROFILE]: PROFILE,
    [CL.PLATFORM_VERSION]: VERSION,
    [CL.PLATFORM_NAME]: NAME,
    [CL.PLATFORM_VENDOR]: NAME,
    [CL.PLATFORM_EXTENSIONS]: platform.device.getInfo(CL.DEVICE_EXTENSIONS),
  };
}
type PlatformInfo = ReturnType<typeof platformInfo>;

export class WebCLPlatform extends Extensible {
  /** @internal */
  readonly device: WebCLDevice;

  /** @internal */
  constructor(handle: wasm.Device, strict: boolean) {
    super();
    this.device = new WebCLDevice(this, handle, strict);
  }

  getInfo<Name extends keyof PlatformInfo>(name: Name): PlatformInfo[Name] {
    return answer(platformInfo(this), name);
  }

  getDevices(deviceType?: number | null): WebCLDevice[] {
    const type = deviceType ?? CL.DEVICE_TYPE_ALL;
    if (type !== CL.DEVICE_TYPE_ALL && !(type & DEVICE_TYPES && (type & DEVICE_TYPES) === type)) {
      fail("INVALID_DEVICE_TYPE", `${type} is not a device type`);
    }
    if (!(type & (CL.DEVICE_TYPE_DEFAULT | CL.DEVICE_TYPE_GPU))) {
      fail("DEVICE_NOT_FOUND", "the only device is the WebGPU adapter, of type DEVICE_TYPE_GPU");
    }
    return [this.device];
  }
}

/** What WebGPU does not tell, such as clock and caches, has the same answer on every adapter. */
function deviceInfo(device: WebCLDevice) {
  const { limits, platform, strict } = device;
  return {
    [CL.DEVICE_TYPE]: CL.DEVICE_TYPE_GPU,
    [CL.DEVICE_PLATFORM]: platform,
    [CL.DEVICE_NAME]: "WebGPU adapter",
    [CL.DEVICE_VENDOR]: NAME,
    [CL.DEVICE_VENDOR_ID]: 0,
    [CL.DEVICE_PROFILE]: PROFILE,
    [CL.DEVICE_VERSION]: VERSION,
    [CL.DRIVER_VERSION]: "1.0",
    [CL.DEVICE_OPENCL_C_VERSION]: strict ? "WebCL C 1.0" : "WebCL C 1.0 (OpenCL C 1.2)",
    [CL.DEVICE_EXTENSIONS]: limits.extensions.join(" "),
    [CL.DEVICE_AVAILABLE]: true,
    [CL.DEVICE_COMPILER_AVAILABLE]: true,
    [CL.DEVICE_EXECUTION_CAPABILITIES]: CL.EXEC_KERNEL,
    [CL.DEVICE_QUEUE_PROPERTIES]: CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
    [CL.DEVICE_PROFILING_TIMER_RESOLUTION]: 0,
    [CL.DEVICE_MAX_COMPUTE_UNITS]: 16,
    [CL.DEVICE_MAX_CLOCK_FREQUENCY]: 1000,
    [CL.DEVICE_MAX_WORK_ITEM_DIMENSIONS]: 3,
    [CL.DEVICE_MAX_WORK_GROUP_SIZE]: limits.localItems,
    [CL.DEVICE_MAX_WORK_ITEM_SIZES]: [limits.localItems, limits.localItems, limits.localItems],
    [CL.DEVICE_ADDRESS_BITS]: 32,
    [CL.DEVICE_ENDIAN_LITTLE]: true,
    [CL.DEVICE_SINGLE_FP_CONFIG]: CL.FP_INF_NAN | CL.FP_ROUND_TO_NEAREST,
    [CL.DEVICE_ERROR_CORRECTION_SUPPORT]: false,
    [CL.DEVICE_HOST_UNIFIED_MEMORY]: false,
    [CL.DEVICE_MAX_PARAMETER_SIZE]: 4096,
    [CL.DEVICE_MEM_BASE_ADDR_ALIGN]: limits.subBufferAlignment * 8,
    [CL.DEVICE_MAX_MEM_ALLOC_SIZE]: limits.bufferBytes,
    [CL.DEVICE_GLOBAL_MEM_SIZE]: limits.bufferBytes,
    [CL.DEVICE_GLOBAL_MEM_CACHE_TYPE]: CL.NONE,
    [CL.DEVICE_GLOBAL_MEM_CACHELINE_SIZE]: 0,
    [CL.DEVICE_GLOBAL_MEM_CACHE_SIZE]: 0,
    [CL.DEVICE_MAX_CONSTANT_BUFFER_SIZE]: limits.bufferBytes,
    [CL.DEVICE_MAX_CONSTANT_ARGS]: 32,
    [CL.DEVICE_LOCAL_MEM_TYPE]: CL.LOCAL,
    [CL.DEVICE_LOCAL_MEM_SIZE]: limits.localBytes,
    [CL.DEVICE_IMAGE_SUPPORT]: true,
    [CL.DEVICE_MAX_READ_IMAGE_ARGS]: 32,
    [CL.DEVICE_MAX_WRITE_IMAGE_ARGS]: 32,
    [CL.DEVICE_MAX_SAMPLERS]: 32,
    [CL.DEVICE_IMAGE2D_MAX_WIDTH]: limits.imageSide,
    [CL.DEVICE_IMAGE2D_MAX_HEIGHT]: limits.imageSide,
    [CL.DEVICE_IMAGE3D_MAX_WIDTH]: strict ? 0 : limits.imageDepth,
    [CL.DEVICE_IMAGE3D_MAX_HEIGHT]: strict ? 0 : limits.imageDepth,
    [CL.DEVICE_IMAGE3D_MAX_DEPTH]: strict ? 0 : limits.imageDepth,
    [CL.DEVICE_PREFERRED_VECTOR_WIDTH_CHAR]: 4,
    [CL.DEVICE_PREFERRED_VECTOR_WIDTH_SHORT]: 2,
    [CL.DEVICE_PREFERRED_VECTOR_WIDTH_INT]: 1,
    [CL.DEVICE_PREFERRED_VECTOR_WIDTH_LONG]: 1,
    [CL.DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT]: 1,
    [CL.DEVICE_NATIVE_VECTOR_WIDTH_CHAR]: 1,
    [CL.DEVICE_NATIVE_VECTOR_WIDTH_SHORT]: 1,
    [CL.DEVICE_NATIVE_VECTOR_WIDTH_INT]: 1,
    [CL.DEVICE_NATIVE_VECTOR_WIDTH_LONG]: 1,
    [CL.DEVICE_NATIVE_VECTOR_WIDTH_FLOAT]: 1,
  };
}
type DeviceInfo = ReturnType<typeof deviceInfo>;

export class WebCLDevice extends Extensible {
  /** @internal */
  readonly platform: WebCLPlatform;
  /** @internal */
  readonly handle: wasm.Device;
  /** @internal */
  readonly strict: boolean;
  /** @internal */
  readonly limits: Limits;

  /** @internal */
  constructor(platform: WebCLPlatform, handle: wasm.Device, strict: boolean) {
    super();
    this.platform = platform;
    this.handle = handle;
    this.strict = strict;
    this.limits = handle.limits();
  }

  getInfo<Name extends keyof DeviceInfo>(name: Name): DeviceInfo[Name] {
    return answer(deviceInfo(this), name);
  }

  /** @internal */
  expectOnly(devices: unknown[]): void {
    if (devices.length === 0) fail("INVALID_VALUE", "the list of devices is empty");
    if (devices.some((device) => device !== this))
      fail("INVALID_DEVICE", "that is not a device of this platform");
  }

  /** @internal What a call gives for the caller to await. WebCL 1.0's calls return nothing. */
  unlessStrict<T>(awaitable: T): T {
    return (this.strict ? undefined : awaitable) as T;
  }
}
