import * as wasm from "../wasm/webcl.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { type Answer, answer, checkOptions, isCallback } from "./convert.js";
import type { WebCLDevice } from "./device.js";
import { fail } from "./exception.js";
import { WebCLKernel } from "./kernel.js";
import { Resource } from "./resource.js";
import { nextTask } from "./scheduler.js";
import {
  DEFAULT_FILE_NAME,
  encodeIncludes,
  encodeSource,
  type Includes,
  type Settings,
  type Source,
} from "./source.js";
import type { Diagnostic, Translation } from "./translate.js";

export interface ProgramOptions {
  includes?: Includes;
  /** What the build log calls the source. */
  fileName?: string;
}

function programInfo(program: WebCLProgram) {
  const { context, source } = program;
  return {
    [CL.PROGRAM_CONTEXT]: context,
    [CL.PROGRAM_NUM_DEVICES]: context.devices.length,
    [CL.PROGRAM_DEVICES]: [...context.devices],
    [CL.PROGRAM_SOURCE]: new TextDecoder().decode(source),
  };
}
type ProgramInfo = ReturnType<typeof programInfo>;

interface BuildInfo {
  [CL.PROGRAM_BUILD_STATUS]: number;
  [CL.PROGRAM_BUILD_OPTIONS]: string;
  [CL.PROGRAM_BUILD_LOG]: string;
}

type Devices = readonly WebCLDevice[] | WebCLDevice | null;

function logOf(build: wasm.Build | undefined, severity?: Diagnostic["severity"]): string {
  const all = (build?.diagnostics() ?? []) as Diagnostic[];
  return all.flatMap((found) => (!severity || found.severity === severity ? found.rendered : [])).join("");
}

export class WebCLProgram extends Resource {
  /** @internal */
  static override readonly kind = { error: "INVALID_PROGRAM", noun: "program" } as const;
  /** @internal */
  readonly context: WebCLContext;
  /** @internal */
  override handle?: wasm.Build = undefined;
  /** @internal */
  readonly source: Uint8Array;
  /** Of the last build. */
  #options = "";
  #devices: WebCLDevice[] = [];
  #isBuilding = false;
  /** Present if a validation came after the last build. */
  #validated?: wasm.Build;
  /** Of whichever came last. */
  #settings?: Settings;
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

  getInfo<Name extends number>(name: Name): Answer<ProgramInfo, Name> {
    return answer(programInfo(this.live()), name);
  }

  getBuildInfo<Name extends number>(device: WebCLDevice, name: Name): Answer<BuildInfo, Name> {
    const isBuilt = this.#devices.includes(this.live().context.own(device));
    const status = !isBuilt ? CL.BUILD_NONE : this.handle?.succeeded() ? CL.BUILD_SUCCESS : CL.BUILD_ERROR;
    const info: BuildInfo = {
      [CL.PROGRAM_BUILD_STATUS]: this.#isBuilding ? CL.BUILD_IN_PROGRESS : status,
      [CL.PROGRAM_BUILD_OPTIONS]: isBuilt ? this.#options : "",
      [CL.PROGRAM_BUILD_LOG]: isBuilt ? logOf(this.handle) : "",
    };
    return answer(info, name);
  }

  /** The build log as data. Launches may add to it. */
  getDiagnostics(): Diagnostic[] {
    return (this.live().handle?.diagnostics() ?? []) as Diagnostic[];
  }

  /** An invalid program throws with its log, unless there is a callback to look at the build status. */
  build(devices?: Devices, options?: string | null, callback?: (() => void) | null): void {
    const { scheduler } = this.live().context;
    const callsBack = isCallback(callback);
    if (!callsBack) scheduler.refuseInCallback("a blocking build");
    this.#prepare(devices, options)();
    if (!callsBack) {
      this.#throwFailure(this.handle);
      return;
    }
    this.#isBuilding = scheduler.strict;
    scheduler.callBack(() => {
      this.#isBuilding = false;
      if (!this.released) callback();
    });
  }

  /** Builds in a later task, and rejects if the program is invalid. */
  async buildAsync(devices?: Devices, options?: string | null): Promise<void> {
    const build = this.live().#prepare(devices, options);
    this.#isBuilding = true;
    await new Promise<void>(nextTask);
    this.#isBuilding = false;
    this.live();
    build();
    this.#throwFailure(this.handle);
  }

  /** Checks the program as `build` would, and leaves it as it was. */
  validate(devices?: Devices, options?: string | null, callback?: (() => void) | null): void {
    const context = this.live().context.need("WEBCL_validation_info");
    const callsBack = isCallback(callback);
    this.#validated = this.#compile(
      context.some(devices),
      String(options ?? "").replace(/(^|\s)-W(?=\s|$)/g, "$1-w"),
    );
    if (callsBack) context.scheduler.callBack(() => this.released || callback());
    else this.#throwFailure(this.#validated);
  }

  /** Zero if the last build or validation succeeded. */
  getValidationStatus(): number {
    const build = this.#lastChecked();
    return !build ? CL.BUILD_NONE : build.succeeded() ? CL.BUILD_SUCCESS : CL.BUILD_ERROR;
  }

  getValidationErrors(): string | null {
    return logOf(this.#lastChecked(), "error") || null;
  }

  getValidationWarnings(): string | null {
    return logOf(this.#lastChecked(), "warning") || null;
  }

  getValidationInfo(): string | null {
    return logOf(this.#lastChecked(), "note") || null;
  }

  /** The WGSL of each kernel, with its guards, for the default local size. */
  getValidatedSource(): string | null {
    if (!this.#lastChecked()?.succeeded()) return null;
    const { kernels }: Translation = wasm.translate(this.source, this.#files, this.#settings, {});
    return kernels.map(({ wgsl }) => wgsl).join("\n");
  }

  /** @internal */
  checkBuiltFor(device: WebCLDevice): void {
    if (!this.#devices.includes(device))
      fail("INVALID_PROGRAM_EXECUTABLE", "the program was not built for the queue's device");
  }

  #lastChecked(): wasm.Build | undefined {
    this.live().context.need("WEBCL_validation_info");
    return this.#validated ?? this.handle;
  }

  /** Checks the call, and gives the build to run. */
  #prepare(devices: Devices | undefined, options: string | null | undefined): () => void {
    const { family, scheduler } = this.context;
    const [chosen, text] = [this.context.some(devices), String(options ?? "")];
    const isOwnKernel = (member: Resource) =>
      member instanceof WebCLKernel && member.program === this && !member.released;
    if (this.#isBuilding) fail("INVALID_OPERATION", "the program's last build has not ended");
    if (scheduler.strict && [...family].some(isOwnKernel)) {
      fail("INVALID_OPERATION", "release the program's kernels before building it again");
    }
    return () => {
      const build = this.#compile(chosen, text);
      this.handle?.free();
      this.#devices = text === this.#options ? [...new Set([...this.#devices, ...chosen])] : chosen;
      [this.handle, this.#validated, this.#options] = [build, undefined, text];
    };
  }

  #compile(devices: WebCLDevice[], buildOptions: string): wasm.Build {
    const extensions = (devices[0]?.languageExtensions() ?? []).filter(
      (name) =>
        /_fp|int64/.test(name) && devices.every((device) => device.languageExtensions().includes(name)),
    );
    const { strict } = this.context.scheduler;
    const settings: Settings = { fileName: this.#fileName, strict, defines: [], buildOptions, extensions };
    const build = new wasm.Build(this.source, this.#files, settings);
    for (const device of devices) build.review(device.handle);
    this.#settings = settings;
    return build;
  }

  #throwFailure(build: wasm.Build | undefined): void {
    if (build?.succeeded()) return;
    const log = logOf(build).trimEnd();
    const lacksHalves =
      this.context.scheduler.strict && !this.context.has("KHR_fp16") && log.includes("`cl_khr_fp16`");
    fail(lacksHalves ? "WEBCL_EXTENSION_NOT_ENABLED" : "BUILD_PROGRAM_FAILURE", log);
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
