import * as wasm from "../wasm/webcl.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { answer, checkOptions, isCallback, toList } from "./convert.js";
import { fail } from "./exception.js";
import { WebCLKernel } from "./kernel.js";
import { WebCLDevice } from "./platform.js";
import { Resource } from "./resource.js";
import {
  DEFAULT_FILE_NAME,
  encodeIncludes,
  encodeSource,
  type Includes,
  type Settings,
  type Source,
} from "./source.js";

export interface ProgramOptions {
  includes?: Includes;
  /** What the build log calls the source. */
  fileName?: string;
}

function programInfo(program: WebCLProgram) {
  const { context, source } = program;
  return {
    [CL.PROGRAM_CONTEXT]: context,
    [CL.PROGRAM_NUM_DEVICES]: 1,
    [CL.PROGRAM_DEVICES]: [context.device],
    [CL.PROGRAM_SOURCE]: new TextDecoder().decode(source),
  };
}
type ProgramInfo = ReturnType<typeof programInfo>;

function buildInfo(program: WebCLProgram) {
  const { handle, buildOptions } = program;
  return {
    [CL.PROGRAM_BUILD_STATUS]: handle
      ? handle.succeeded()
        ? CL.BUILD_SUCCESS
        : CL.BUILD_ERROR
      : CL.BUILD_NONE,
    [CL.PROGRAM_BUILD_OPTIONS]: buildOptions,
    [CL.PROGRAM_BUILD_LOG]: handle?.log() ?? "",
  };
}
type BuildInfo = ReturnType<typeof buildInfo>;

export class WebCLProgram extends Resource {
  /** @internal */
  static override readonly kind = { error: "INVALID_PROGRAM", noun: "program" } as const;
  /** @internal */
  readonly context: WebCLContext;
  /** @internal */
  override handle?: wasm.Build = undefined;
  /** @internal */
  readonly source: Uint8Array;
  /** @internal */
  buildOptions = "";
  readonly #files: Map<string, Uint8Array>;
  readonly #fileName: string;

  /** @internal */
  constructor(context: WebCLContext, source: Source, options: ProgramOptions) {
    super();
    checkOptions(options, ["includes", "fileName"]);
    this.context = context;
    this.source = encodeSource(source);
    if (this.source.length === 0) fail("INVALID_VALUE", "the program's source is empty");
    this.#files = encodeIncludes(options.includes);
    this.#fileName = options.fileName ?? DEFAULT_FILE_NAME;
    context.family.add(this);
  }

  getInfo<Name extends keyof ProgramInfo>(name: Name): ProgramInfo[Name] {
    return answer(programInfo(this.live()), name);
  }

  getBuildInfo<Name extends keyof BuildInfo>(device: WebCLDevice, name: Name): BuildInfo[Name] {
    this.live().context.device.expectOnly([device]);
    return answer(buildInfo(this), name);
  }

  /** An invalid program throws with its log, unless there is a callback to look at the build status. */
  build(
    devices?: WebCLDevice[] | WebCLDevice | null,
    options?: string | null,
    callback?: (() => void) | null,
  ): void {
    const { device, family } = this.live().context;
    if (devices != null)
      device.expectOnly(devices instanceof WebCLDevice ? [devices] : toList(devices, "the devices"));
    const callsBack = isCallback(callback);
    const isOwnKernel = (member: Resource) =>
      member instanceof WebCLKernel && member.program === this && !member.released;
    if (device.strict && [...family].some(isOwnKernel)) {
      fail("INVALID_OPERATION", "release the program's kernels before building it again");
    }

    const buildOptions = String(options ?? "");
    const settings: Settings = { fileName: this.#fileName, strict: device.strict, defines: [], buildOptions };
    const build = new wasm.Build(this.source, this.#files, settings);
    this.handle?.free();
    this.handle = build;
    this.buildOptions = buildOptions;
    if (callsBack) setTimeout(() => this.released || callback());
    else if (!build.succeeded()) fail("BUILD_PROGRAM_FAILURE", build.log().trimEnd());
  }

  createKernel(name: string): WebCLKernel {
    return new WebCLKernel(this, this.#built().kernel(String(name)));
  }

  /** In the order of the source. */
  createKernelsInProgram(): WebCLKernel[] {
    return this.#built()
      .kernels()
      .map((handle) => new WebCLKernel(this, handle));
  }

  #built(): wasm.Build {
    return this.live().handle ?? fail("INVALID_PROGRAM_EXECUTABLE", "call the program's build() first");
  }
}
