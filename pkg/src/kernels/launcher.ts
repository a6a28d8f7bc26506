// Runs the calls of an imported kernel: by its precompiled shader where that is right, or else by the full package.

import { type Call, isGPUBuffer, isGPUTexture } from "../call/arguments.js";
import { isOutput } from "../call/host.js";
import type { Launcher } from "../call/sequence.js";
import { refuse } from "../call/structs.js";
import type { ArgInfo } from "../types.js";
import { fail } from "../webcl/exception.js";
import type { KernelDefinition, ProgramDefinition, ShaderDefinition } from "./definition.js";
import { Dispatch } from "./dispatch.js";
import { Pipeline } from "./pipeline.js";
import { type Plan, planCall } from "./plan.js";
import type { Session } from "./session.js";
import { withErrorScopes } from "./webgpu.js";

function isAppObject(value: unknown): value is object {
  return isGPUBuffer(value) || isGPUTexture(value);
}

/** @internal */
export class ImportedLauncher implements Launcher {
  readonly #program: ProgramDefinition;
  readonly #kernel: KernelDefinition;
  readonly #currentSession: () => Session;
  /** This is dropped once its watchdog has stopped a launch, since the full package lets long ones finish. */
  #shader?: ShaderDefinition;
  #pipeline?: Pipeline;

  constructor(program: ProgramDefinition, kernel: KernelDefinition, currentSession: () => Session) {
    this.#program = program;
    this.#kernel = kernel;
    this.#currentSession = currentSession;
    this.#shader = kernel.shader;
  }

  isWebCLObject(arg: ArgInfo, value: object): boolean {
    if ("release" in value && "getInfo" in value) {
      refuse(arg, "WebCL's objects only in a kernel of `webcl.compile`; pass the memory's `getGPUBuffer()`");
    }
    return false;
  }

  gpuAdvice(): string | undefined {
    return this.#currentSession().configuration.device ? undefined : "`configure({ device })`";
  }

  prepare(call: Call): Promise<void> | undefined {
    const session = this.#currentSession();
    if (session.device === undefined) return session.open();
    const isReady = this.#plan(session, call) || session.full?.launchers.has(this.#kernel);
    return isReady ? undefined : this.#buildFully(session);
  }

  launch(call: Call): Promise<void> {
    const session = this.#currentSession();
    const plan = this.#plan(session, call);
    const objects = call.values.filter(isAppObject);
    const launched = plan ? this.#dispatch(session, call, plan) : this.#launchFully(session, call);
    if (objects.length === 0) return launched;

    // A launch that has read what another left unfinished fails with it, unless that failure was known beforehand.
    const { writers } = session;
    const done = Promise.all([launched, ...objects.map((object) => writers.get(object))]).then(() => {});
    const { args } = this.#kernel;
    const written = objects.filter((object) =>
      call.values.some((value, index) => value === object && isOutput(args[index] as ArgInfo)),
    );
    for (const object of written) writers.set(object, done);
    return done.finally(() => {
      for (const object of written) if (writers.get(object) === done) writers.delete(object);
    });
  }

  async warmUp(call: Call): Promise<void> {
    const session = this.#currentSession();
    const isPrecompiled = Boolean(this.#plan(session, call));
    if (call.values.some(isAppObject)) {
      // Once any kernel takes the app's objects through the full package, the others may have to follow it there.
      session.fullWarmUps.set(this, () => this.#warmUpFully(session, call));
      session.mixesLaunchers ||= !isPrecompiled;
      if (session.mixesLaunchers) await session.warmUpFully();
    } else if (!isPrecompiled) {
      await this.#warmUpFully(session, call);
    }
    if (!isPrecompiled) return;
    const device = session.device as GPUDevice;
    let compiled: Promise<void> | undefined;
    const checked = withErrorScopes(device, () => {
      compiled = this.#pipelineOn(device).compileInBackground();
    });
    await Promise.all([checked, compiled]);
  }

  async #warmUpFully(session: Session, call: Call): Promise<void> {
    await this.#buildFully(session);
    await this.#fullLauncher(session).warmUp(this.#withLocalSize(call));
  }

  /** The full package would choose a local size of its own. */
  #withLocalSize(call: Call): Call {
    const { localSize, isLocalSizeChosen } = this.#kernel;
    const { global: sizes, local, offset } = call.grid;
    if (local || !localSize) return call;
    const divides = localSize.every((size, axis) => (sizes[axis] ?? 1) % size === 0);
    if (!divides && !isLocalSizeChosen) return call;
    const { length } = localSize.slice(sizes.length).some((size) => size > 1) ? localSize : sizes;
    const padded = (list: number[], unused: number) =>
      Array.from({ length }, (_, axis) => list[axis] ?? unused);
    const grid = {
      global: padded(sizes, 1),
      local: padded(localSize, 1),
      offset: offset && padded(offset, 0),
    };
    return { ...call, grid };
  }

  #plan({ device, fullCalls }: Session, call: Call): Plan | undefined {
    // Only the full package can put a launch after those of its own that are under way.
    if (!device || !this.#shader || (fullCalls > 0 && call.values.some(isAppObject))) return undefined;
    return planCall(this.#kernel, this.#shader, device.limits, call);
  }

  #pipelineOn(device: GPUDevice): Pipeline {
    if (this.#pipeline?.device !== device)
      this.#pipeline = new Pipeline(device, this.#shader as ShaderDefinition);
    return this.#pipeline;
  }

  async #buildFully(session: Session): Promise<void> {
    await session.load();
    await session.full?.build(this.#program, this.#kernel);
  }

  /** The kernel must have been built. */
  #fullLauncher({ full }: Session): Launcher {
    return full?.launchers.get(this.#kernel) as Launcher;
  }

  async #launchFully(session: Session, call: Call): Promise<void> {
    const count = Number(call.values.some(isAppObject));
    session.fullCalls += count;
    try {
      await this.#fullLauncher(session).launch(this.#withLocalSize(call));
    } finally {
      session.fullCalls -= count;
    }
  }

  async #dispatch(session: Session, call: Call, plan: Plan): Promise<void> {
    const device = session.device as GPUDevice;
    const isWatched = this.#shader?.layout.bindings.some(({ content }) => content === "watchdog");
    const canRepeat = isWatched && !call.values.some(isAppObject);
    if (canRepeat) for (const array of call.arrays) array.keep();

    const dispatch = new Dispatch(device);
    try {
      const checked = withErrorScopes(device, () =>
        dispatch.submit(this.#pipelineOn(device), this.#kernel, call, plan),
      );
      const ended = Promise.allSettled([checked, dispatch.completion()]);
      const outcomes = await (session.prompt?.(ended) ?? ended);
      if (session.loss !== undefined) fail("DEVICE_NOT_AVAILABLE", `the device was lost: ${session.loss}`);
      for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
      if (!dispatch.wasStopped()) return dispatch.fillArrays();
    } finally {
      dispatch.destroy();
    }

    this.#shader = undefined;
    if (!canRepeat) {
      fail(
        "WEBCL_BUDGET_EXCEEDED",
        `\`${this.#kernel.name}\` ran too long for its precompiled shader, and its buffers are partly written. ` +
          "Later calls use the full package; give the plugin `precompile: false` for this kernel",
      );
    }
    await this.#buildFully(session);
    await this.#launchFully(session, call);
  }
}
