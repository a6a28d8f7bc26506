import * as wasm from "../wasm/webcl.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { type Answer, answer } from "./convert.js";
import { fail } from "./exception.js";
import { Resource } from "./resource.js";

/** OpenCL's `CL_ADDRESS_NONE`, which WebCL leaves out. */
const ADDRESS_NONE = 0x1130;

interface SamplerInfo {
  [CL.SAMPLER_CONTEXT]: WebCLContext;
  [CL.SAMPLER_NORMALIZED_COORDS]: boolean;
  [CL.SAMPLER_ADDRESSING_MODE]: number;
  [CL.SAMPLER_FILTER_MODE]: number;
}

export class WebCLSampler extends Resource {
  /** @internal */
  static override readonly kind = { error: "INVALID_SAMPLER", noun: "sampler" } as const;
  /** @internal */
  readonly context: WebCLContext;
  /** @internal */
  override readonly handle: wasm.Sampler;
  readonly #info: SamplerInfo;

  /** @internal */
  constructor(context: WebCLContext, normalized: boolean, addressing: number, filter: number) {
    super();
    if (context.scheduler.strict && addressing === ADDRESS_NONE)
      fail("INVALID_VALUE", "WebCL 1.0 has no addressing mode NONE");
    this.context = context;
    this.handle = new wasm.Sampler(normalized, addressing, filter);
    this.#info = {
      [CL.SAMPLER_CONTEXT]: context,
      [CL.SAMPLER_NORMALIZED_COORDS]: normalized,
      [CL.SAMPLER_ADDRESSING_MODE]: addressing,
      [CL.SAMPLER_FILTER_MODE]: filter,
    };
    context.family.add(this);
  }

  getInfo<Name extends number>(name: Name): Answer<SamplerInfo, Name> {
    return answer(this.live().#info, name);
  }
}
