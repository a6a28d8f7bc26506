// A program as an object of functions.

/// <reference lib="esnext.disposable" preserve="true" />

import { createFunction, exportedName, type Kernel } from "../call/function.js";
import { Sequence } from "../call/sequence.js";
import { CL } from "./constants.js";
import { checkOptions } from "./convert.js";
import { fail } from "./exception.js";
import type { WebCLKernel } from "./kernel.js";
import { QueueLauncher } from "./launcher.js";
import type { ProgramOptions } from "./program.js";
import { WebCLCommandQueue } from "./queue.js";
import { expect } from "./resource.js";
import { type BuildOptions, joinBuildOptions, type Source } from "./source.js";

export interface CompileOptions extends BuildOptions, ProgramOptions {
  /** The calls go to this queue. By default, all of a `webcl`'s modules share one on its default device. */
  queue?: WebCLCommandQueue;
}

export interface CompiledKernel extends Kernel {
  /** The calls go to this queue, and take the buffers, images and samplers of its context. */
  readonly queue: WebCLCommandQueue;
}

/** A function for each kernel. Disposing of the module releases them. */
export type Module<Name extends string = string> = Record<Name, CompiledKernel> & Disposable;

const sequences = new WeakMap<WebCLCommandQueue, Sequence>();

/** @internal Builds a program for a queue's device. */
export async function buildKernels(
  queue: WebCLCommandQueue,
  source: Source,
  { includes, fileName, ...options }: BuildOptions & ProgramOptions,
): Promise<WebCLKernel[]> {
  const program = queue.context.createProgram(source, { includes, fileName });
  try {
    await program.buildAsync(queue.getInfo(CL.QUEUE_DEVICE), joinBuildOptions(options));
    return program.createKernelsInProgram();
  } finally {
    program.release();
  }
}

/** @internal */
export function nameOf(kernel: WebCLKernel): string {
  return kernel.getInfo(CL.KERNEL_FUNCTION_NAME);
}

/** @internal */
export async function compile(
  source: Source,
  options: CompileOptions,
  defaultQueue: () => WebCLCommandQueue,
): Promise<Module> {
  checkOptions(options, ["defines", "buildOptions", "includes", "fileName", "queue"]);
  const queue = expect(options.queue ?? defaultQueue(), WebCLCommandQueue);
  if (queue.getInfo(CL.QUEUE_PROPERTIES) & CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
    fail("INVALID_COMMAND_QUEUE", "calls need a queue that runs its commands in order");
  }
  const sequence = sequences.get(queue) ?? new Sequence();
  sequences.set(queue, sequence);

  const kernels = await buildKernels(queue, source, options);
  const signatures = kernels.map((kernel) => ({ name: nameOf(kernel), args: kernel.args, kernel }));
  let isDisposed = false;
  const check = () => {
    if (isDisposed) fail("INVALID_KERNEL", "the kernel's module has been disposed of");
  };
  const functions = Object.create(null);
  for (const signature of signatures) {
    const call = createFunction(signature, new QueueLauncher(queue, signature.kernel), sequence, check);
    functions[exportedName(signature.name, signatures)] = Object.assign(call, { queue });
  }
  const dispose = () => {
    isDisposed = true;
    sequence.afterAll(() => {
      for (const kernel of kernels) kernel.release();
    });
  };
  return Object.defineProperty(functions, Symbol.dispose, { value: dispose });
}
