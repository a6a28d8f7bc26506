import type * as wasm from "../wasm/webcl.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { type Answer, answer } from "./convert.js";
import type { WebCLDevice } from "./device.js";
import { fail } from "./exception.js";
import { WebCLMemoryObject } from "./memory.js";
import type { WebCLProgram } from "./program.js";
import { expect, Resource } from "./resource.js";
import { WebCLSampler } from "./sampler.js";
import { type ArgInfo, encodeValue, encodeWord, localBytes, type Value } from "./signature.js";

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

function workGroupInfo(kernel: WebCLKernel, device: WebCLDevice) {
  const { handle } = kernel;
  const [local = 0, own = 0] = handle.memoryUse();
  const isCpu = device.type === CL.DEVICE_TYPE_CPU;
  return {
    [CL.KERNEL_LOCAL_MEM_SIZE]: local,
    [CL.KERNEL_PRIVATE_MEM_SIZE]: own,
    [CL.KERNEL_WORK_GROUP_SIZE]: device.limits.localItems,
    [CL.KERNEL_COMPILE_WORK_GROUP_SIZE]: [...handle.requiredLocalSize()],
    [CL.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE]: isCpu ? 4 : 32,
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

  getInfo<Name extends number>(name: Name): Answer<KernelInfo, Name> {
    return answer(kernelInfo(this.live()), name);
  }

  getWorkGroupInfo<Name extends number>(device: WebCLDevice | null, name: Name): Answer<WorkGroupInfo, Name> {
    const { context } = this.live();
    const only = context.devices.length === 1 ? context.devices[0] : null;
    return answer(workGroupInfo(this, context.own(device ?? only)), name);
  }

  getArgInfo(index: number): ArgInfo {
    return { ...this.#arg(index) };
  }

  /** Checked against the kernel's signature. A launch takes the arguments as they are at that time. */
  setArg(index: number, value: WebCLMemoryObject | WebCLSampler | Value | null): void {
    if (value instanceof WebCLSampler) value.live();
    const arg = this.#arg(index);
    const { context, handle } = this;
    const { strict } = context.scheduler;
    const word = arg.kind === "value" ? encodeWord(arg, value, strict) : undefined;
    if (word !== undefined) handle.setWord(index, word);
    else if (value instanceof WebCLMemoryObject)
      handle.setMemory(index, expect(value, WebCLMemoryObject, context).handle);
    else if (value instanceof WebCLSampler)
      handle.setSampler(index, expect(value, WebCLSampler, context).handle);
    else if (arg.kind === "value" || arg.kind === "struct")
      handle.setValue(index, encodeValue(arg, value, strict));
    else if (arg.kind === "local") handle.setLocal(index, localBytes(arg, value, strict));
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
