import type * as wasm from "../../wasm/webcl.js";
import type { ArgInfo } from "../types.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import type { WebCLDevice } from "./device.js";
import { fail } from "./exception.js";
import { WebCLMemoryObject } from "./memory.js";
import type { WebCLProgram } from "./program.js";
import { type Answer, answer } from "./query.js";
import { expect, Resource } from "./resource.js";
import { WebCLSampler } from "./sampler.js";
import { encodeValue, encodeWord, localBytes, type Value } from "./signature.js";

interface KernelObjects {
  [CL.KERNEL_CONTEXT]: WebCLContext;
  [CL.KERNEL_PROGRAM]: WebCLProgram;
}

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

  getInfo<Name extends number>(name: Name): Answer<Name, KernelObjects> {
    const own: KernelObjects = {
      [CL.KERNEL_CONTEXT]: this.live().context,
      [CL.KERNEL_PROGRAM]: this.program,
    };
    return answer(name, own, this.handle);
  }

  /** The device may be null in a context of one. */
  getWorkGroupInfo<Name extends number>(device: WebCLDevice | null, name: Name): Answer<Name> {
    const { platform } = this.live().context;
    return this.handle.query_work_group(
      platform.handle,
      device == null ? undefined : platform.idOf(device),
      name,
    );
  }

  getArgInfo(index: number): ArgInfo {
    const arg = this.#arg(index);
    return arg.layout ? structuredClone(arg) : { ...arg };
  }

  /** The value is checked against the kernel's signature. A launch takes the arguments as they are at that time. */
  setArg(index: number, value: WebCLMemoryObject | WebCLSampler | Value | null): void {
    if (value instanceof WebCLSampler) value.live();
    const arg = this.#arg(index);
    const { context, handle } = this;
    const { strict } = context.platform;
    const word = arg.kind === "value" ? encodeWord(arg, value, strict) : undefined;
    if (word !== undefined) handle.set_word(index, word);
    else if (value instanceof WebCLMemoryObject) handle.set_memory(index, value.live().handle);
    else if (value instanceof WebCLSampler)
      handle.set_sampler(index, expect(value, WebCLSampler, context).handle);
    else if (arg.kind === "value" || arg.kind === "struct")
      handle.set_value(index, encodeValue(arg, value, strict));
    else if (arg.kind === "local") handle.set_local(index, localBytes(arg, value, strict));
    else if (arg.kind === "buffer" && value === null && !strict) handle.set_null(index);
    else fail("INVALID_ARG_VALUE", `the argument \`${arg.name}\` takes one of the context's ${arg.kind}s`);
  }

  #arg(index: number): ArgInfo {
    const { args, handle } = this.live();
    return (
      args[Number(index)] ??
      fail(
        "INVALID_ARG_INDEX",
        `\`${handle.query(CL.KERNEL_FUNCTION_NAME)}\` has no argument ${index}: it takes ${args.length}, counted from 0`,
      )
    );
  }
}
