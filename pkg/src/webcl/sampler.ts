import * as wasm from "../../wasm/webcl.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { fail } from "./exception.js";
import { type Answer, answer } from "./query.js";
import { Resource } from "./resource.js";

/** @internal This is OpenCL's `CL_ADDRESS_NONE`, which WebCL leaves out. */
export const ADDRESS_NONE = 0x1130;

interface SamplerObjects {
  [CL.SAMPLER_CONTEXT]: WebCLContext;
}

export class WebCLSampler extends Resource {
  /** @internal */
  static override readonly kind = { error: "INVALID_SAMPLER", noun: "sampler" } as const;
  /** @internal */
  readonly context: WebCLContext;
  /** @internal */
  override readonly handle: wasm.Sampler;

  /** @internal */
  constructor(context: WebCLContext, normalized: boolean, addressing: number, filter: number) {
    super();
    if (context.platform.strict && addressing === ADDRESS_NONE)
      fail("INVALID_VALUE", "WebCL 1.0 has no addressing mode NONE");
    this.context = context;
    this.handle = new wasm.Sampler(normalized, addressing, filter);
    context.family.add(this);
  }

  getInfo<Name extends number>(name: Name): Answer<Name, SamplerObjects> {
    const own: SamplerObjects = { [CL.SAMPLER_CONTEXT]: this.live().context };
    return answer(name, own, this.handle);
  }
}
