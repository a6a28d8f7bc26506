// What `init` and the polyfill share: the options, and opening the devices.

import type { WebGPU } from "./browser/ambient.js";
import { findReader } from "./browser/blocking.js";
import { asWorker, type Gpu } from "./browser/host.js";
import { AsyncPipelines } from "./browser/pipelines.js";
import { promptFor } from "./browser/prompt.js";
import { Workers } from "./browser/workers.js";
import type { WasmSource } from "./module.js";
import type { Finding } from "./types.js";
import { checkOptions, isCallback, toSize } from "./webcl/convert.js";
import { WebCLPlatform } from "./webcl/platform.js";
import { WebCL } from "./webcl/webcl.js";

export interface InitOptions {
  /** This keeps to WebCL 1.0 to the letter, in the language and in the API. */
  strict?: boolean;
  /** This stands in for `navigator.gpu`, as `create([])` of npm's `webgpu` does in Node. Null means no GPU device. */
  gpu?: Gpu | null;
  /** The GPU device is this one of the app's, with its limits and features. `deviceDescriptor` says which help. */
  device?: WebGPU<"GPUDevice">;
  /** One work-group may take so many seconds before its launch is stopped. The default is 60, and `Infinity` is allowed. */
  budget?: number;
  /** Pass false if no call needs to block on the GPU, which makes the start quicker. */
  blocking?: boolean;
  /** Pass false to compile everything on the calling thread. */
  background?: boolean;
  /** The CPU device uses at most so many threads. The default is one for each core, where memory can be shared. */
  threads?: number;
  /** This takes what kernels print. By default it goes to `console.log`. */
  onPrintf?: (text: string) => void;
  /** This takes what the sanitizer finds. By default it goes to `console.warn`. */
  onFinding?: (finding: Finding) => void;
  wasm?: WasmSource;
}

/** @internal */
export function checkInitOptions(options: InitOptions): void {
  checkOptions(options, [
    "strict",
    "gpu",
    "device",
    "budget",
    "blocking",
    "background",
    "threads",
    "onPrintf",
    "onFinding",
    "wasm",
  ]);
  for (const callback of [options.onPrintf, options.onFinding]) isCallback(callback);
  if (options.device !== undefined && typeof options.device?.createComputePipeline !== "function") {
    throw new TypeError('the option "device" must be a GPUDevice');
  }
}

function addDevice(platform: WebCLPlatform, id: number, { budget }: InitOptions): void {
  if (budget !== undefined) platform.handle.set_budget(id, budget);
  platform.add(id);
}

/** @internal Gives a `webcl` that has only the CPU device so far. The module must be loaded. */
export function createWebCL(options: InitOptions): WebCL {
  const platform = new WebCLPlatform({
    strict: Boolean(options.strict),
    background: options.background !== false,
    onPrintf: options.onPrintf ?? ((text) => console.log(text.replace(/\n$/, ""))),
    onFinding: options.onFinding ?? (({ rendered }) => console.warn(rendered.trimEnd())),
  });
  const threads = options.threads === undefined ? Infinity : toSize(options.threads, "the number of threads");
  addDevice(platform, platform.handle.add_cpu(Workers.create(threads)), options);
  platform.gpuAbsence = "the WebGPU adapter has not yet answered";
  return new WebCL(platform);
}

function checkGpu(gpu: Gpu | null | undefined): Gpu {
  if (gpu === null) throw new Error('the option "gpu" is null');
  if (typeof gpu?.requestAdapter === "function") return gpu;
  throw new Error(
    globalThis.isSecureContext === undefined
      ? 'in Node, pass init({ gpu: create([]) }), with `create` of the npm package "webgpu"'
      : "WebGPU needs a browser that has it turned on, and a page on HTTPS or localhost",
  );
}

/** @internal Adds the GPU device if there is one. It becomes the default, unless a page that must block could not
 * block on it, or it is a software adapter, which would hold that page far longer than the CPU device. */
export async function addGpu({ platform }: WebCL, options: InitOptions, mustBlock: boolean): Promise<void> {
  const { gpu = globalThis.navigator?.gpu, device } = options;
  try {
    const source = device ?? checkGpu(gpu);
    const reader = options.blocking === false ? undefined : await findReader(gpu as GPU);
    const opening = asWorker(source, () => platform.handle.add_gpu(reader, AsyncPipelines));
    platform.loop.prompt = device && promptFor(device);
    const id = await (platform.loop.prompt?.(opening) ?? opening);
    addDevice(platform, id, options);
    if (device) platform.handle.share(id);
    if (!mustBlock || (reader && !platform.handle.is_software(id))) platform.handle.make_default(id);
  } catch (error) {
    if (device) throw error;
    platform.gpuAbsence = (error as Error).message;
    if (options.gpu !== null) console.warn(`webcl-wgpu runs on its CPU device: ${platform.gpuAbsence}`);
  }
}
