import type * as wasm from "../wasm/webcl.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { answer } from "./convert.js";
import { fail } from "./exception.js";
import { WebCLMemoryObject } from "./memory.js";
import { extent, place } from "./place.js";
import type { WebCLDevice } from "./platform.js";
import type { WebCLProgram } from "./program.js";
import { checkFilled } from "./reads.js";
import { expect, Resource } from "./resource.js";
import { WebCLSampler } from "./sampler.js";
import { type ArgInfo, encodeValue, localBytes, type Value } from "./signature.js";

function kernelInfo(kernel: WebCLKernel) {
  const { handle, args, context, program } = kernel;
  return {
    [CL.KERNEL_FUNCTION_NAME]: handle.name(),
    [CL.KERNEL_NUM_ARGS]: args.length,
    [CL.KERNEL_CONTEXT]: context,
    [CL.KERNEL_PROGRAM]: program,
  };
}
type KernelInfo = ReturnType<typeof kernelInfo>;

function workGroupInfo(kernel: WebCLKernel) {
  const { handle, context } = kernel;
  return {
    [CL.KERNEL_WORK_GROUP_SIZE]: context.device.limits.localItems,
    [CL.KERNEL_COMPILE_WORK_GROUP_SIZE]: [...handle.requiredLocalSize()],
    [CL.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE]: 32,
  };
}
type WorkGroupInfo = ReturnType<typeof workGroupInfo>;

export class WebCLKernel extends Resource {
  /** @internal */
  static override readonly kind = { error: "INVALID_KERNEL", noun: "kernel" } as const;
  /** @internal */
  readonly context: WebCLContext;
  /** @internal */
  readonly program: WebCLProgram;
  /** @internal */
  override readonly handle: wasm.Kernel;
  /** @internal */
  readonly args: ArgInfo[];

  /** @internal */
  constructor(program: WebCLProgram, handle: wasm.Kernel) {
    super();
    this.context = program.context;
    this.program = program;
    this.handle = handle;
    this.args = handle.args();
    this.context.family.add(this);
  }

  getInfo<Name extends keyof KernelInfo>(name: Name): KernelInfo[Name] {
    return answer(kernelInfo(this.live()), name);
  }

  getWorkGroupInfo<Name extends keyof WorkGroupInfo>(
    device: WebCLDevice | null,
    name: Name,
  ): WorkGroupInfo[Name] {
    this.live().context.device.expectOnly([device ?? this.context.device]);
    return answer(workGroupInfo(this), name);
  }

  getArgInfo(index: number): ArgInfo {
    return { ...this.#arg(index) };
  }

  /** Checked against the kernel's signature. A launch takes the arguments as they are at that time. */
  setArg(index: number, value: WebCLMemoryObject | WebCLSampler | Value | null): void {
    const arg = this.#arg(index);
    const { context, handle } = this;
    const { strict } = context.device;
    if (value instanceof WebCLMemoryObject)
      handle.setMemory(index, expect(value, WebCLMemoryObject, context).handle);
    else if (value instanceof WebCLSampler)
      handle.setSampler(index, expect(value, WebCLSampler, context).handle);
    else if (arg.kind === "value" || arg.kind === "struct") {
      const bytes = encodeValue(arg, value, strict);
      checkFilled(bytes, place(), extent([bytes.length]));
      handle.setValue(index, bytes);
    } else if (arg.kind === "local") handle.setLocal(index, localBytes(arg, value, strict));
    else if (arg.kind === "buffer" && value === null && !strict) handle.setNull(index);
    else fail("INVALID_ARG_VALUE", `the argument \`${arg.name}\` takes one of the context's ${arg.kind}s`);
  }

  #arg(index: number): ArgInfo {
    const { args, handle } = this.live();
    return (
      args[Number(index)] ??
      fail(
        "INVALID_ARG_INDEX",
        `\`${handle.name()}\` has no argument ${index}: it takes ${args.length}, counted from 0`,
      )
    );
  }
}
