// Lets wgpu, which expects the newest browser, run on any WebGPU: an older browser's, or Dawn's in Node.

import { listOffsets } from "./offsets.js";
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
    const requested = requestDevice({ ...descriptor, requiredLimits: Object.fromEntries(known) });
    return requested.then(promptWhileWaiting).then(listOffsets);
  };
}

function adapt(source: Gpu | GPUDevice): Gpu {
  return {
    async requestAdapter(options) {
      const adapter = "queue" in source ? adapterOf(source) : await source.requestAdapter(options);
      if (!adapter) return adapter;
      if (!("queue" in source)) adaptRequests(adapter as GPUAdapter);
      // Dawn's sets of features lack the `values` that wgpu calls.
      if (!("values" in adapter.features)) {
        Object.getPrototypeOf(adapter.features).values = adapter.features[Symbol.iterator];
      }
      return adapter;
    },
  };
}

/** Gives an adapter that can do just what the app's device can, and gives that device. */
function adapterOf(device: GPUDevice) {
  const { features, limits, adapterInfo: info } = device;
  return { features, limits, info, requestDevice: async () => device };
}

/** @internal Runs `body` while one of an object's properties has another value. */
export function standIn<T>(object: object, name: string, value: unknown, body: () => T): T {
  const before = Object.getOwnPropertyDescriptor(object, name);
  Reflect.defineProperty(object, name, { value, configurable: true });
  try {
    return body();
  } finally {
    if (before) Reflect.defineProperty(object, name, before);
    else Reflect.deleteProperty(object, name);
  }
}

/** @internal Runs `body` while the global object looks like that of a worker with this `gpu`, or with only this device. */
export function asWorker<T>(gpu: Gpu | GPUDevice, body: () => T): T {
  if (!("queue" in gpu)) kept.add(gpu);
  // wgpu tells errors apart with `instanceof`, whenever they come, so these stay.
  for (const name of ["GPUValidationError", "GPUInternalError", "GPUOutOfMemoryError"]) {
    const test = { [Symbol.hasInstance]: (error: object) => error?.constructor?.name === name };
    if (!(name in globalThis)) Reflect.set(globalThis, name, test);
  }
  return standIn(globalThis, "WorkerGlobalScope", Object, () =>
    standIn(globalThis, "navigator", { gpu: adapt(gpu) }, body),
  );
}
