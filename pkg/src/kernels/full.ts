// Runs imported kernels through the compiler and the runtime. It is loaded only when a call needs it.

import type { Launcher } from "../call/sequence.js";
import { init } from "../init.js";
import type { InitOptions } from "../start.js";
import { buildKernels, nameOf } from "../webcl/compile.js";
import { fail } from "../webcl/exception.js";
import type { WebCLKernel } from "../webcl/kernel.js";
import { QueueLauncher } from "../webcl/launcher.js";
import type { WebCLCommandQueue } from "../webcl/queue.js";
import type { KernelDefinition, ProgramDefinition } from "./definition.js";

/** @internal */
export class FullPackage {
  readonly #queue: WebCLCommandQueue;
  readonly #programs = new WeakMap<ProgramDefinition, Promise<WebCLKernel[]>>();
  readonly launchers = new WeakMap<KernelDefinition, Launcher>();

  private constructor(queue: WebCLCommandQueue) {
    this.#queue = queue;
  }

  static async open(options: InitOptions): Promise<FullPackage> {
    const webcl = await init({ ...options, blocking: false });
    return new FullPackage(webcl.createContext().createCommandQueue());
  }

  /** Adds a kernel to `launchers`. */
  async build(program: ProgramDefinition, definition: KernelDefinition): Promise<void> {
    const { source, ...options } = program;
    const building = this.#programs.get(program) ?? buildKernels(this.#queue, source, options);
    this.#programs.set(program, building);
    const kernel = (await building).find((built) => nameOf(built) === definition.name);
    // The CPU device has more extensions, and a program may test their macros.
    if (!kernel || JSON.stringify(kernel.args) !== JSON.stringify(definition.args)) {
      fail(
        "INVALID_KERNEL_DEFINITION",
        `\`${definition.name}\` has another signature on this device than in the bundle`,
      );
    }
    if (!this.launchers.has(definition))
      this.launchers.set(definition, new QueueLauncher(this.#queue, kernel));
  }
}
