// The one platform. Its devices are the CPU and, if there is one, the WebGPU adapter.

import type * as wasm from "../wasm/webcl.js";
import { CL } from "./constants.js";
import { type Answer, answer } from "./convert.js";
import { NAME, PROFILE, VERSION, WebCLDevice } from "./device.js";
import { fail } from "./exception.js";
import type { Scheduler } from "./scheduler.js";

const DEVICE_TYPES =
  CL.DEVICE_TYPE_DEFAULT | CL.DEVICE_TYPE_CPU | CL.DEVICE_TYPE_GPU | CL.DEVICE_TYPE_ACCELERATOR;

function common(lists: string[][]): string[] {
  return lists.reduce((all, list) => all.filter((name) => list.includes(name)));
}

function platformInfo(platform: WebCLPlatform) {
  return {
    [CL.PLATFORM_PROFILE]: PROFILE,
    [CL.PLATFORM_VERSION]: VERSION,
    [CL.PLATFORM_NAME]: NAME,
    [CL.PLATFORM_VENDOR]: NAME,
    [CL.PLATFORM_EXTENSIONS]: common(
      platform.scheduler.devices.map((device) => device.languageExtensions()),
    ).join(" "),
  };
}
type PlatformInfo = ReturnType<typeof platformInfo>;

export class WebCLPlatform {
  /** @internal */
  readonly scheduler: Scheduler;
  /** @internal Why there is no GPU device. */
  gpuAbsence = "";

  /** @internal */
  constructor(scheduler: Scheduler) {
    this.scheduler = scheduler;
  }

  /** @internal */
  add(handle: wasm.Device, isDefault: boolean): void {
    this.scheduler.handle.add(handle);
    this.scheduler.devices[isDefault ? "unshift" : "push"](new WebCLDevice(this, handle));
  }

  getInfo<Name extends number>(name: Name): Answer<PlatformInfo, Name> {
    return answer(platformInfo(this), name);
  }

  /** The default device comes first. */
  getDevices(deviceType?: number | null): WebCLDevice[] {
    const type = deviceType ?? CL.DEVICE_TYPE_ALL;
    if (type !== CL.DEVICE_TYPE_ALL && !(type & DEVICE_TYPES && (type & DEVICE_TYPES) === type)) {
      fail("INVALID_DEVICE_TYPE", `${type} is not a device type`);
    }
    const found = this.scheduler.devices.filter(
      (device, at) => type & (device.type | (at === 0 ? CL.DEVICE_TYPE_DEFAULT : 0)),
    );
    if (found.length > 0) return found;
    const why = type & CL.DEVICE_TYPE_GPU ? `: ${this.gpuAbsence}` : "";
    return fail(
      "DEVICE_NOT_FOUND",
      `there is no device of this type${why}. DEVICE_TYPE_DEFAULT always has one`,
    );
  }

  getSupportedExtensions(): string[] {
    return common(this.scheduler.devices.map((device) => device.getSupportedExtensions()));
  }

  enableExtension(name: string): boolean {
    return this.scheduler.devices.every((device) => device.enableExtension(name));
  }
}
