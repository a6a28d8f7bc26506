// The device that imported kernels share, and the full package once one of them needs it.

import type { WebGPU } from "../browser/ambient.js";
import { deviceDescriptor } from "../browser/descriptor.js";
import { type Prompt, promptFor } from "../browser/prompt.js";
import type { InitOptions } from "../start.js";
import type { FullPackage } from "./full.js";

/** All but `device` and `gpu` go only to the full package, if it is ever loaded. */
export interface Configuration extends Omit<InitOptions, "strict" | "blocking"> {
  /** Kernels run on this device, and take its buffers and textures. By default they open one of their own. */
  device?: WebGPU<"GPUDevice">;
}

/** @internal */
export class Session {
  readonly configuration: Configuration;
  /** This is null if there is no GPU, and absent until that is known. */
  device?: GPUDevice | null;
  prompt?: Prompt;
  /** This says why the device was lost. */
  loss?: string;
  full?: FullPackage;
  /** The full package has so many unfinished calls on the app's objects. It may submit their work in parts. */
  fullCalls = 0;
  /** These launches may yet turn out to have left one of the app's objects unfinished. */
  readonly writers = new WeakMap<object, Promise<void>>();
  /** A kernel has been warmed up for the app's objects in the full package. */
  mixesLaunchers = false;
  /** These repeat in the full package each kernel's last warm-up on the app's objects. */
  readonly fullWarmUps = new Map<object, () => Promise<void>>();
  #opening?: Promise<void>;
  #loading?: Promise<void>;

  constructor(configuration: Configuration) {
    this.configuration = configuration;
    if (configuration.device) this.#adopt(configuration.device);
  }

  open(): Promise<void> {
    this.#opening ??= this.#request().then(
      (device) => this.#adopt(device),
      () => this.#adopt(null),
    );
    return this.#opening;
  }

  /** After a failure, the next call tries again. */
  load(): Promise<void> {
    this.#loading ??= this.#import().catch((error) => {
      this.#loading = undefined;
      throw error;
    });
    return this.#loading;
  }

  async warmUpFully(): Promise<void> {
    const warmUps = [...this.fullWarmUps.values()];
    this.fullWarmUps.clear();
    await Promise.all(warmUps.map((warmUp) => warmUp()));
  }

  async #request(): Promise<GPUDevice | null> {
    const { gpu = globalThis.navigator?.gpu } = this.configuration;
    const adapter = await (gpu as GPU | null | undefined)?.requestAdapter({
      powerPreference: "high-performance",
    });
    return adapter ? adapter.requestDevice(deviceDescriptor(adapter)) : null;
  }

  #adopt(device: GPUDevice | null): void {
    this.device = device;
    this.prompt = device ? promptFor(device) : undefined;
    device?.lost.then(({ message }) => {
      this.loss = message;
    });
  }

  async #import(): Promise<void> {
    const { FullPackage } = await import("./full.js");
    this.full = await FullPackage.open({ ...this.configuration, device: this.device ?? undefined });
  }
}
