import * as wasm from "../../wasm/webcl.js";
import { nextTask } from "../browser/turns.js";
import type { Diagnostic } from "../types.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { checkOptions, isCallback } from "./convert.js";
import type { WebCLDevice } from "./device.js";
import { fail } from "./exception.js";
import { WebCLKernel } from "./kernel.js";
import { type Answer, answer } from "./query.js";
import { Resource } from "./resource.js";
import { DEFAULT_FILE_NAME, encodeIncludes, encodeSource, type Includes, type Source } from "./source.js";

export interface ProgramOptions {
  includes?: Includes;
  /** The build log calls the source by this name. */
  fileName?: string;
}

interface ProgramObjects {
  [CL.PROGRAM_CONTEXT]: WebCLContext;
  [CL.PROGRAM_DEVICES]: WebCLDevice[];
}

type Devices = readonly WebCLDevice[] | WebCLDevice | null;

export class WebCLProgram extends Resource {
  /** @internal */
  static override readonly kind = { error: "INVALID_PROGRAM", noun: "program" } as const;
  /** @internal */
  readonly context: WebCLContext;
  /** @internal */
  override readonly handle: wasm.Program;
  readonly #createHandle: () => wasm.Program;
  readonly #files: Map<string, Uint8Array>;
  #isBuilding = false;
  /** A validation builds this copy of the program. It is present if one came after the last build. */
  #validated?: wasm.Program;

  /** @internal */
  constructor(context: WebCLContext, source: Source, options: ProgramOptions) {
    super();
    checkOptions(options, ["includes", "fileName"]);
    const bytes = encodeSource(source);
    const fileName = options.fileName ?? DEFAULT_FILE_NAME;
    this.context = context;
    this.#files = encodeIncludes(options.includes);
    this.#createHandle = () => new wasm.Program(context.own, String(fileName), bytes);
    this.handle = this.#createHandle();
    context.family.add(this);
  }

  getInfo<Name extends number>(name: Name): Answer<Name, ProgramObjects> {
    const { context } = this.live();
    const own: ProgramObjects = { [CL.PROGRAM_CONTEXT]: context, [CL.PROGRAM_DEVICES]: [...context.devices] };
    return answer(name, own, this.handle);
  }

  getBuildInfo<Name extends number>(device: WebCLDevice, name: Name): Answer<Name> {
    const info = this.live().handle.query_build(this.context.platform.idOf(device), name);
    return this.#isBuilding && name === CL.PROGRAM_BUILD_STATUS
      ? (CL.BUILD_IN_PROGRESS as Answer<Name>)
      : info;
  }

  /** Gives the build log as data. Launches may add to it. */
  getDiagnostics(): Diagnostic[] {
    return this.live().handle.diagnostics();
  }

  /** An invalid program throws with its log, unless there is a callback to look at the build status. */
  build(devices?: Devices, options?: string | null, callback?: (() => void) | null): void {
    const { platform } = this.live().context;
    const callsBack = isCallback(callback);
    if (!callsBack) platform.refuseInCallback("a blocking build");
    const log = this.#build(this.handle, this.#checkBuild(devices), options);
    if (!callsBack) {
      this.#throwAny(log);
      return;
    }
    this.#isBuilding = platform.strict;
    platform.callBack(() => {
      this.#isBuilding = false;
      if (!this.released) callback();
    });
  }

  /** Builds on the compiler's thread, and rejects if the program is invalid. */
  async buildAsync(devices?: Devices, options?: string | null): Promise<void> {
    const ids = this.live().#checkBuild(devices);
    this.#isBuilding = true;
    try {
      await new Promise<void>(nextTask);
      const { strict } = this.live().context.platform;
      const paths = [...this.#files.keys()].join("\0");
      await this.handle.prepare_build(ids, String(options ?? ""), strict, this.#files, paths);
    } finally {
      this.#isBuilding = false;
    }
    this.#throwAny(this.#build(this.live().handle, ids, options));
  }

  /** Checks the program as `build` would, and leaves it as it was. */
  validate(devices?: Devices, options?: string | null, callback?: (() => void) | null): void {
    const context = this.live().context.need("WEBCL_validation_info");
    const callsBack = isCallback(callback);
    const buildOptions = String(options ?? "").replace(/(^|\s)-W(?=\s|$)/g, "$1-w");
    const log = this.#build(this.#createHandle(), context.deviceIds(devices), buildOptions);
    if (callsBack) context.platform.callBack(() => this.released || callback());
    else this.#throwAny(log);
  }

  /** Gives zero if the last build or validation succeeded. */
  getValidationStatus(): number {
    const succeeded = this.#lastChecked().succeeded();
    return succeeded === undefined ? CL.BUILD_NONE : succeeded ? CL.BUILD_SUCCESS : CL.BUILD_ERROR;
  }

  getValidationErrors(): string | null {
    return this.#validationLog("error");
  }

  getValidationWarnings(): string | null {
    return this.#validationLog("warning");
  }

  getValidationInfo(): string | null {
    return this.#validationLog("note");
  }

  /** Gives the WGSL of each kernel, with its guards, for the default local size. */
  getValidatedSource(): string | null {
    return this.#lastChecked().wgsl() ?? null;
  }

  createKernel(name: string): WebCLKernel {
    return new WebCLKernel(this, this.live().handle.kernel(String(name)));
  }

  /** Gives the kernels in the order of the source. */
  createKernelsInProgram(): WebCLKernel[] {
    return this.live()
      .handle.kernels()
      .map((handle) => new WebCLKernel(this, handle));
  }

  #lastChecked(): wasm.Program {
    this.live().context.need("WEBCL_validation_info");
    return this.#validated ?? this.handle;
  }

  #validationLog(severity: Diagnostic["severity"]): string | null {
    const all: Diagnostic[] = this.#lastChecked().diagnostics();
    return all.flatMap((found) => (found.severity === severity ? found.rendered : [])).join("") || null;
  }

  /** Gives the ids of the devices to build for. */
  #checkBuild(devices: Devices | undefined): Uint32Array {
    const ids = this.context.deviceIds(devices);
    if (this.#isBuilding) fail("INVALID_OPERATION", "the program's last build has not ended");
    if (this.context.platform.strict) this.handle.check_has_no_kernels();
    return ids;
  }

  /** Gives the log if the program is invalid. */
  #build(handle: wasm.Program, devices: Uint32Array, options: string | null | undefined): string | undefined {
    const log = handle.build(devices, String(options ?? ""), this.context.platform.strict, this.#files);
    this.#validated = handle === this.handle ? undefined : handle;
    return log;
  }

  #throwAny(log: string | undefined): void {
    if (log === undefined) return;
    const lacksHalves =
      this.context.platform.strict && !this.context.has("KHR_fp16") && log.includes("`cl_khr_fp16`");
    fail(lacksHalves ? "WEBCL_EXTENSION_NOT_ENABLED" : "BUILD_PROGRAM_FAILURE", log);
  }
}
