// Lets wgpu, which expects the newest browser, run on any WebGPU: an older browser's, or Dawn's in Node.

import { promptWhileWaiting } from "./prompt.js";

/** WebGPU's `GPU`. */
export interface Gpu {
  requestAdapter(options?: object): Promise<{ features: Iterable<string> } | null>;
}

/** Dawn crashes if its `gpu` is collected while a device lives. */
const kept = new Set<Gpu>();

/** wgpu asks for every limit that it knows, and a browser refuses a request that names one which it lacks. */
function adaptRequests(adapter: GPUAdapter): void {
  const requestDevice = adapter.requestDevice.bind(adapter);
  adapter.requestDevice = (descriptor) => {
    const known = Object.entries(descriptor?.requiredLimits ?? {}).filter(([name]) => name in adapter.limits);
    return requestDevice({ ...descriptor, requiredLimits: Object.fromEntries(known) }).then(
      promptWhileWaiting,
    );
  };
}

function adapt(gpu: Gpu): Gpu {
  return {
    async requestAdapter(options) {
      const adapter = await gpu.requestAdapter(options);
      if (!adapter) return adapter;
      adaptRequests(adapter as GPUAdapter);
      // Dawn's sets of features lack the `values` that wgpu calls.
      if (!("values" in adapter.features)) {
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

  const lent = Object.entries({ WorkerGlobalScope: Object, navigator: { gpu: adapt(gpu) } });
  const before = lent.map(([name]) => [name, Object.getOwnPropertyDescriptor(globalThis, name)] as const);
  for (const [name, value] of lent) Reflect.defineProperty(globalThis, name, { value, configurable: true });
  try {
    return body();
  } finally {
    for (const [name, descriptor] of before) {
      if (descriptor) Reflect.defineProperty(globalThis, name, descriptor);
      else Reflect.deleteProperty(globalThis, name);
    }
  }
}
