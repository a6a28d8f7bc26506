// The one platform. Its devices are the CPU and, if there is one, the WebGPU adapter.

import * as wasm from "../../wasm/webcl.js";
import { CompilerWorker } from "../browser/compiler.js";
import { PollLoop } from "../browser/loop.js";
import { nextTask } from "../browser/turns.js";
import type { Finding } from "../types.js";
import { CL } from "./constants.js";
import { PROFILE, VERSION, WebCLDevice } from "./device.js";
import { callSafely, fail, WebCLException } from "./exception.js";
import { type Answer, answer } from "./query.js";

/** @internal */
export interface PlatformOptions {
  strict: boolean;
  background: boolean;
  onPrintf(text: string): void;
  onFinding(finding: Finding): void;
}

/** All platforms share one worker, which starts when it is first needed. */
const COMPILER = new CompilerWorker();

export class WebCLPlatform {
  /** @internal */
  readonly handle: wasm.Platform;
  /** @internal */
  readonly loop: PollLoop;
  /** @internal */
  readonly strict: boolean;
  /** @internal */
  readonly onFinding: (finding: Finding) => void;
  /** @internal The devices are in the order of their ids. */
  readonly devices: WebCLDevice[] = [];
  /** @internal This says why there is no GPU device. */
  gpuAbsence = "";
  #inCallback = false;

  /** @internal */
  constructor({ strict, background, onPrintf, onFinding }: PlatformOptions) {
    this.handle = new wasm.Platform(background ? COMPILER : undefined);
    this.loop = new PollLoop(this.handle, onPrintf);
    this.strict = strict;
    this.onFinding = onFinding;
  }

  getInfo<Name extends number>(name: Name): Answer<Name> {
    const own: object = { [CL.PLATFORM_PROFILE]: PROFILE, [CL.PLATFORM_VERSION]: VERSION };
    return answer(name, own, this.handle);
  }

  /** The default device comes first. */
  getDevices(deviceType?: number | null): WebCLDevice[] {
    const type = deviceType ?? CL.DEVICE_TYPE_ALL;
    try {
      return [...this.handle.devices_of_type(type)].flatMap((id) => this.devices[id] ?? []);
    } catch (error) {
      const lacksGpu =
        error instanceof WebCLException && error.name === "DEVICE_NOT_FOUND" && type & CL.DEVICE_TYPE_GPU;
      if (lacksGpu) fail("DEVICE_NOT_FOUND", `${error.message}. There is no GPU device: ${this.gpuAbsence}`);
      throw error;
    }
  }

  /** Every device has the same ones. */
  getSupportedExtensions(): string[] {
    return this.devices[0]?.getSupportedExtensions() ?? [];
  }

  enableExtension(name: string): boolean {
    return this.devices.every((device) => device.enableExtension(name));
  }

  /** @internal Takes a device that the wasm module has opened. A late one gets the extensions enabled so far. */
  add(id: number): void {
    const device = new WebCLDevice(this, id);
    for (const name of this.devices[0]?.enabled ?? []) device.enableExtension(name);
    this.devices[id] = device;
  }

  /** @internal Gives the id of one of this platform's devices. */
  idOf(device: unknown): number {
    if (device instanceof WebCLDevice && device.platform === this) return device.id;
    return fail("INVALID_DEVICE", "that is not a device of this platform");
  }

  /** @internal Runs one of WebCL's callbacks, in a later task. */
  callBack(callback: () => void): void {
    nextTask(() => {
      this.#inCallback = true;
      callSafely(callback);
      this.#inCallback = false;
    });
  }

  /** @internal Guards the calls that WebCL 1.0 keeps out of callbacks. */
  refuseInCallback(call: string): void {
    if (this.strict && this.#inCallback) fail("INVALID_OPERATION", `${call} is not allowed in a callback`);
  }

  /** @internal Gives what a call returns for the caller to await. WebCL 1.0's calls return nothing. */
  unlessStrict<T>(awaitable: T): T {
    return (this.strict ? undefined : awaitable) as T;
  }
}
