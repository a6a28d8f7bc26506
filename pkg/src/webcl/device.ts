import type { WebGPU } from "../browser/ambient.js";
import { CL } from "./constants.js";
import type { WebCLPlatform } from "./platform.js";
import { type Answer, answer } from "./query.js";

/** @internal */
export const PROFILE = "WEBCL_PROFILE";
/** @internal */
export const VERSION = "WebCL 1.0 webcl-wgpu";

const EVERYWHERE = ["KHR_fp16", "KHR_fp64", "WEBCL_system_info", "WEBCL_validation_info"];
const IN_BROWSERS = ["KHR_gl_sharing", "WEBCL_html_image", "WEBCL_html_video"];
/** A device lists each of these extensions of the language only once WebCL's of that name is enabled. */
const ENABLED_BY_HOST = ["cl_khr_fp16", "cl_khr_fp64"];
/** Of the other extensions, WebCL has only these. */
const IN_WEBCL = /_int32_|_byte_addressable_store/;

/** WebCL has its own versions, keeps an adapter's name from pages by default, and has no 3D images. */
function webclAnswers(device: WebCLDevice): Record<number, unknown> {
  const { strict } = device.platform;
  const gpu = device.getGPUDevice();
  const details = device.enabled.has("WEBCL_system_info") ? gpu?.adapterInfo : undefined;
  const name = details?.description || details?.device || details?.architecture || "WebGPU adapter";
  return {
    [CL.DEVICE_PROFILE]: PROFILE,
    [CL.DEVICE_VERSION]: VERSION,
    [CL.DEVICE_OPENCL_C_VERSION]: strict ? "WebCL C 1.0" : "WebCL C 1.0 (OpenCL C 1.2)",
    ...(gpu && { [CL.DEVICE_NAME]: name }),
    ...(details?.vendor && { [CL.DEVICE_VENDOR]: details.vendor }),
    ...(strict && {
      [CL.DEVICE_IMAGE3D_MAX_WIDTH]: 0,
      [CL.DEVICE_IMAGE3D_MAX_HEIGHT]: 0,
      [CL.DEVICE_IMAGE3D_MAX_DEPTH]: 0,
    }),
  };
}

interface DeviceObjects {
  [CL.DEVICE_PLATFORM]: WebCLPlatform;
}

export class WebCLDevice {
  /** @internal */
  readonly platform: WebCLPlatform;
  /** @internal The wasm module knows the device by this number. */
  readonly id: number;
  /** @internal */
  readonly enabled = new Set<string>();

  /** @internal */
  constructor(platform: WebCLPlatform, id: number) {
    this.platform = platform;
    this.id = id;
    const listed = String(platform.handle.query_device(id, CL.DEVICE_EXTENSIONS)).split(" ");
    for (const name of platform.strict ? listed.filter((name) => !IN_WEBCL.test(name)) : ENABLED_BY_HOST) {
      platform.handle.set_extension(id, name, false);
    }
  }

  getInfo<Name extends number>(name: Name): Answer<Name, DeviceObjects> {
    const own: DeviceObjects = { ...webclAnswers(this), [CL.DEVICE_PLATFORM]: this.platform };
    return answer(name, own, { query: (name) => this.platform.handle.query_device(this.id, name) });
  }

  /** Gives WebCL's own extensions. Those of the language are in `DEVICE_EXTENSIONS`. */
  getSupportedExtensions(): string[] {
    return [...EVERYWHERE, ...(typeof OffscreenCanvas === "function" ? IN_BROWSERS : [])].sort();
  }

  enableExtension(name: string): boolean {
    if (!this.getSupportedExtensions().includes(name)) return false;
    this.enabled.add(name);
    this.platform.handle.set_extension(this.id, name.replace("KHR_", "cl_khr_"), true);
    return true;
  }

  /** The CPU device gives null. */
  getGPUDevice(): WebGPU<"GPUDevice"> | null {
    return this.platform.handle.gpu_device(this.id);
  }

  /** Tells whether a read can block on this device. */
  canBlock(): boolean {
    return this.platform.handle.can_block(this.id);
  }
}
