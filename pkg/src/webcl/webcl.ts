import type { GL } from "../browser/gl/objects.js";
import { type CompileOptions, compile, type Module } from "./compile.js";
import { allConstants, CL, type Constants } from "./constants.js";
import { WebCLContext } from "./context.js";
import { classOf, isCallback, toList } from "./convert.js";
import { WebCLDevice } from "./device.js";
import type { WebCLEvent } from "./event.js";
import { fail } from "./exception.js";
import { WebCLPlatform } from "./platform.js";
import type { WebCLCommandQueue } from "./queue.js";
import { Family } from "./resource.js";
import type { Source } from "./source.js";
import { checkEvents, waitFor } from "./wait.js";

/** Pages read the constants both from the class and from its instance. */
const WithConstants = class {} as Constants & (new () => Constants);

type Choice =
  | [deviceTypeOrDevices?: number | WebCLDevice | readonly WebCLDevice[] | null]
  | [platform: WebCLPlatform, deviceType?: number | null];

/** The entry object, which `init` gives. */
export class WebCL extends WithConstants {
  /** @internal */
  readonly platform: WebCLPlatform;
  readonly #contexts = new Family();
  #defaultQueue?: WebCLCommandQueue;

  /** @internal */
  constructor(platform: WebCLPlatform) {
    super();
    this.platform = platform;
  }

  getPlatforms(): WebCLPlatform[] {
    return [this.platform];
  }

  getSupportedExtensions(): string[] {
    return this.platform.getSupportedExtensions();
  }

  enableExtension(name: string): boolean {
    return this.platform.enableExtension(name);
  }

  /** Builds a program, and gives a function for each of its kernels. An invalid program rejects with its log. */
  compile<Name extends string = string>(source: Source, options: CompileOptions = {}): Promise<Module<Name>> {
    return compile(source, options, () => {
      const queue = this.#defaultQueue;
      const isUsable = queue && !queue.released && !queue.context.released;
      this.#defaultQueue = isUsable ? queue : this.createContext().createCommandQueue();
      return this.#defaultQueue;
    });
  }

  /** With `KHR_gl_sharing`, a WebGL context may come first. */
  createContext(...choice: Choice | [gl: GL, ...Choice]): WebCLContext {
    this.platform.refuseInCallback("createContext");
    const gl = /^WebGL2?RenderingContext$/.test(classOf(choice[0])) ? (choice.shift() as GL) : undefined;
    const context = new WebCLContext(this.platform, this.#choose(choice as Choice, Boolean(gl)), gl);
    if (gl) context.need("KHR_gl_sharing");
    if (gl?.isContextLost()) fail("INVALID_GL_SHAREGROUP_REFERENCE_KHR", "the WebGL context is lost");
    this.#contexts.add(context);
    return context;
  }

  #choose([first, type]: Choice, sharesGL: boolean): unknown[] {
    const { platform } = this;
    if (first instanceof WebCLPlatform || type !== undefined) {
      if (first !== platform) fail("INVALID_PLATFORM", "the platform is not one of getPlatforms()");
      return platform.getDevices(type ?? CL.DEVICE_TYPE_DEFAULT);
    }
    if (first == null || typeof first === "number") {
      if (first === CL.DEVICE_TYPE_ALL && platform.strict && !sharesGL) {
        fail("INVALID_DEVICE_TYPE", "DEVICE_TYPE_ALL needs a platform before it");
      }
      return platform.getDevices(first ?? CL.DEVICE_TYPE_DEFAULT);
    }
    return first instanceof WebCLDevice ? [first] : toList(first, "the devices");
  }

  /** Blocks, unless it is given a callback or the device cannot. What it returns can be awaited. */
  waitForEvents(events: readonly WebCLEvent[], callback?: (() => void) | null): Promise<void> {
    const { platform } = this;
    const blocks = !isCallback(callback);
    const listed = checkEvents(events, undefined, blocks && platform.strict);
    if (listed.length === 0) fail("INVALID_VALUE", "there is no event to wait for");
    if (listed[0]?.context?.platform !== platform)
      fail("INVALID_CONTEXT", "the events are those of another `webcl`");
    if (blocks) platform.refuseInCallback("a blocking waitForEvents");
    const unlessReleased = callback && (() => listed.some((event) => event.released) || callback());
    return waitFor(platform, "waitForEvents", listed, unlessReleased, () => {
      const messages = listed.flatMap(({ id }) => {
        try {
          platform.handle.check(id);
          return [];
        } catch (error) {
          return (error as Error).message;
        }
      });
      if (messages.length > 0)
        fail("EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", `an event failed: ${messages[0]}`);
    });
  }

  /** Releases every context, and all that was made with it. */
  releaseAll(): void {
    for (const context of this.#contexts) (context as WebCLContext).releaseAll();
  }
}

for (const holder of [WebCL, WebCL.prototype]) Object.assign(holder, allConstants());
