import type * as wasm from "../wasm/webcl.js";
import type { WebGPU } from "./ambient.js";
import { CL } from "./constants.js";
import { type Answer, answer } from "./convert.js";
import type { WebCLPlatform } from "./platform.js";

/** @internal */
export interface Limits {
  bufferBytes: number;
  localBytes: number;
  localItems: number;
  imageSide: number;
  imageDepth: number;
  subBufferAlignment: number;
  extensions: string[];
  canBlock: boolean;
}

/** @internal */
export const NAME = "webcl-wgpu";
/** @internal */
export const PROFILE = "WEBCL_PROFILE";
/** @internal */
export const VERSION = `WebCL 1.0 ${NAME}`;

const EVERYWHERE = ["KHR_fp16", "KHR_fp64", "WEBCL_system_info", "WEBCL_validation_info"];
const IN_BROWSERS = ["KHR_gl_sharing", "WEBCL_html_image", "WEBCL_html_video"];

/** What WebGPU does not tell, such as clock and caches, has the same answer on every adapter. */
function deviceInfo(device: WebCLDevice) {
  const { limits, platform, type } = device;
  const { strict } = platform.scheduler;
  const isCpu = type === CL.DEVICE_TYPE_CPU;
  const details = device.enabled.has("WEBCL_system_info") ? device.getGPUDevice()?.adapterInfo : undefined;
  const [hasDoubles, hasHalves] = ["KHR_fp64", "KHR_fp16"].map((name) => device.enabled.has(name));
  const floats = CL.FP_INF_NAN | CL.FP_ROUND_TO_NEAREST;
  return {
    [CL.DEVICE_TYPE]: type,
    [CL.DEVICE_PLATFORM]: platform,
    [CL.DEVICE_NAME]: isCpu
      ? "CPU"
      : details?.description || details?.device || details?.architecture || "WebGPU adapter",
    [CL.DEVICE_VENDOR]: details?.vendor || NAME,
    [CL.DEVICE_VENDOR_ID]: 0,
    [CL.DEVICE_PROFILE]: PROFILE,
    [CL.DEVICE_VERSION]: VERSION,
    [CL.DRIVER_VERSION]: "1.0",
    [CL.DEVICE_OPENCL_C_VERSION]: strict ? "WebCL C 1.0" : "WebCL C 1.0 (OpenCL C 1.2)",
    [CL.DEVICE_EXTENSIONS]: device.languageExtensions().join(" "),
    [CL.DEVICE_AVAILABLE]: true,
    [CL.DEVICE_COMPILER_AVAILABLE]: true,
    [CL.DEVICE_EXECUTION_CAPABILITIES]: CL.EXEC_KERNEL,
    [CL.DEVICE_QUEUE_PROPERTIES]: CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL.QUEUE_PROFILING_ENABLE,
    [CL.DEVICE_PROFILING_TIMER_RESOLUTION]: 100_000,
    [CL.DEVICE_MAX_COMPUTE_UNITS]: isCpu ? 1 : 16,
    [CL.DEVICE_MAX_CLOCK_FREQUENCY]: 1000,
    [CL.DEVICE_MAX_WORK_ITEM_DIMENSIONS]: 3,
    [CL.DEVICE_MAX_WORK_GROUP_SIZE]: limits.localItems,
    [CL.DEVICE_MAX_WORK_ITEM_SIZES]: [limits.localItems, limits.localItems, limits.localItems],
    [CL.DEVICE_ADDRESS_BITS]: 32,
    [CL.DEVICE_ENDIAN_LITTLE]: true,
    [CL.DEVICE_SINGLE_FP_CONFIG]: floats | (isCpu ? CL.FP_DENORM : 0),
    [CL.DEVICE_DOUBLE_FP_CONFIG]: hasDoubles ? floats | CL.FP_DENORM | CL.FP_FMA : 0,
    [CL.DEVICE_HALF_FP_CONFIG]: hasHalves ? floats : 0,
    [CL.DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE]: Number(hasDoubles),
    [CL.DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE]: Number(hasDoubles),
    [CL.DEVICE_PREFERRED_VECTOR_WIDTH_HALF]: Number(hasHalves),
    [CL.DEVICE_NATIVE_VECTOR_WIDTH_HALF]: Number(hasHalves),
    [CL.DEVICE_ERROR_CORRECTION_SUPPORT]: false,
    [CL.DEVICE_HOST_UNIFIED_MEMORY]: isCpu,
    [CL.DEVICE_MAX_PARAMETER_SIZE]: 4096,
    [CL.DEVICE_MEM_BASE_ADDR_ALIGN]: limits.subBufferAlignment * 8,
    [CL.DEVICE_MAX_MEM_ALLOC_SIZE]: limits.bufferBytes,
    [CL.DEVICE_GLOBAL_MEM_SIZE]: limits.bufferBytes,
    [CL.DEVICE_GLOBAL_MEM_CACHE_TYPE]: CL.NONE,
    [CL.DEVICE_GLOBAL_MEM_CACHELINE_SIZE]: 0,
    [CL.DEVICE_GLOBAL_MEM_CACHE_SIZE]: 0,
    [CL.DEVICE_MAX_CONSTANT_BUFFER_SIZE]: limits.bufferBytes,
    [CL.DEVICE_MAX_CONSTANT_ARGS]: 32,
    [CL.DEVICE_LOCAL_MEM_TYPE]: isCpu ? CL.GLOBAL : CL.LOCAL,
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

export class WebCLDevice {
  /** @internal */
  readonly platform: WebCLPlatform;
  /** @internal */
  readonly handle: wasm.Device;
  /** @internal */
  readonly limits: Limits;
  /** @internal */
  readonly type: number;
  /** @internal */
  readonly enabled = new Set<string>();

  /** @internal */
  constructor(platform: WebCLPlatform, handle: wasm.Device) {
    this.platform = platform;
    this.handle = handle;
    this.limits = handle.limits();
    this.type = handle.gpuDevice() ? CL.DEVICE_TYPE_GPU : CL.DEVICE_TYPE_CPU;
  }

  getInfo<Name extends number>(name: Name): Answer<DeviceInfo, Name> {
    return answer(deviceInfo(this), name);
  }

  /** @internal The extensions whose macros a build for this device defines. */
  languageExtensions(): string[] {
    return this.limits.extensions.filter((name) => {
      if (name.includes("_fp")) return this.enabled.has(name.replace("cl_khr", "KHR"));
      return !(this.platform.scheduler.strict && /int64|3d_image/.test(name));
    });
  }

  /** WebCL's own extensions. Those of the language are in `DEVICE_EXTENSIONS`. */
  getSupportedExtensions(): string[] {
    return [...EVERYWHERE, ...(typeof OffscreenCanvas === "function" ? IN_BROWSERS : [])].sort();
  }

  enableExtension(name: string): boolean {
    const isSupported = this.getSupportedExtensions().includes(name);
    if (isSupported) this.enabled.add(name);
    return isSupported;
  }

  /** Null for the CPU device. */
  getGPUDevice(): WebGPU<"GPUDevice"> | null {
    return this.handle.gpuDevice();
  }

  /** Whether a read can block on this device. */
  canBlock(): boolean {
    return this.limits.canBlock;
  }
}
