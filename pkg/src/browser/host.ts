// Lets wgpu, which expects a browser, run on a WebGPU that the caller supplies, such as Dawn's in Node.

/** WebGPU's `GPU`. */
export interface Gpu {
  requestAdapter(options?: object): Promise<{ features: Iterable<string> } | null>;
}

/** Dawn crashes if its `gpu` is collected while a device lives. */
const kept = new Set<Gpu>();

/** Dawn's sets of features lack the `values` that wgpu calls. */
function withFeatureValues(gpu: Gpu): Gpu {
  return {
    async requestAdapter(options) {
      const adapter = await gpu.requestAdapter(options);
      if (adapter && !("values" in adapter.features)) {
        Object.getPrototypeOf(adapter.features).values = adapter.features[Symbol.iterator];
      }
      return adapter;
    },
  };
}

/** @internal Runs `body` while the global object looks like that of a worker with this `gpu`. */
export function asWorker<T>(gpu: Gpu, body: () => T): T {
  kept.add(gpu);
  // wgpu tells errors apart with `instanceof`, whenever they come, so these stay.
  for (const name of ["GPUValidationError", "GPUInternalError", "GPUOutOfMemoryError"]) {
    const standIn = { [Symbol.hasInstance]: (error: object) => error?.constructor?.name === name };
    if (!(name in globalThis)) Reflect.set(globalThis, name, standIn);
  }

  const lent = Object.entries({ WorkerGlobalScope: Object, navigator: { gpu: withFeatureValues(gpu) } });
  const before = lent.map(([name]) => [name, Object.getOwnPropertyDescriptor(globalThis, name)] as const);
  for (const [name, value] of lent) Object.defineProperty(globalThis, name, { value, configurable: true });
  try {
    return body();
  } finally {
    for (const [name, descriptor] of before) {
      if (descriptor) Object.defineProperty(globalThis, name, descriptor);
      else Reflect.deleteProperty(globalThis, name);
    }
  }
}
