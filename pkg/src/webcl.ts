import type * as wasm from "../wasm/webcl.js";
import { CL, type Constants } from "./constants.js";
import { WebCLContext } from "./context.js";
import { toList } from "./convert.js";
import { checkEvents, type WebCLEvent, waitFor } from "./event.js";
import { fail } from "./exception.js";
import { WebCLDevice, WebCLPlatform } from "./platform.js";
import { Family } from "./resource.js";

/** Pages read the constants both from the class and from its instance. */
const WithConstants = Object.assign(class {}, CL) as unknown as Constants & (new () => Constants);
Object.assign(WithConstants.prototype, CL);

/** The entry object, which `init` gives. */
export class WebCL extends WithConstants {
  readonly #platform: WebCLPlatform;
  readonly #contexts = new Family();

  /** @internal */
  constructor(device: wasm.Device, strict: boolean) {
    super();
    this.#platform = new WebCLPlatform(device, strict);
  }

  getPlatforms(): WebCLPlatform[] {
    return [this.#platform];
  }

  getSupportedExtensions(): string[] {
    return this.#platform.getSupportedExtensions();
  }

  enableExtension(name: string): boolean {
    return this.#platform.enableExtension(name);
  }

  createContext(deviceTypeOrDevices?: number | WebCLDevice | WebCLDevice[]): WebCLContext;
  createContext(platform: WebCLPlatform, deviceType?: number): WebCLContext;
  createContext(
    first?: number | WebCLPlatform | WebCLDevice | WebCLDevice[],
    deviceType?: number,
  ): WebCLContext {
    const { device } = this.#platform;
    if (first instanceof WebCLPlatform || deviceType !== undefined) {
      if (first !== this.#platform) fail("INVALID_PLATFORM", "the platform is not one of getPlatforms()");
      this.#platform.getDevices(deviceType);
    } else if (first == null || typeof first === "number") {
      if (first === CL.DEVICE_TYPE_ALL && device.strict)
        fail("INVALID_DEVICE_TYPE", "DEVICE_TYPE_ALL needs a platform before it");
      this.#platform.getDevices(first);
    } else {
      device.expectOnly(first instanceof WebCLDevice ? [first] : toList(first, "the devices"));
    }
    const context = new WebCLContext(device);
    this.#contexts.add(context);
    return context;
  }

  /** Cannot block: give it a callback, or await what it returns. */
  waitForEvents(events: WebCLEvent[], callback?: (() => void) | null): Promise<void> {
    const list = toList(events, "the events");
    const { context } = list[0] ?? fail("INVALID_VALUE", "there is no event to wait for");
    checkEvents(list, context);
    return waitFor(this.#platform.device, "waitForEvents", callback, () =>
      list.map((event) => event.command.handle),
    );
  }

  /** Releases every context, and all that was made with it. */
  releaseAll(): void {
    for (const context of this.#contexts) (context as WebCLContext).releaseAll();
  }
}
