import * as wasm from "../wasm/webcl.js";
import { checkOptions, isCallback } from "./convert.js";
import { callSafely, fail } from "./exception.js";
import { asWorker, type Gpu } from "./host.js";
import { loadModule, type WasmSource } from "./module.js";
import { WebCL } from "./webcl.js";

export interface InitOptions {
  /** WebCL 1.0 to the letter, in the language and in the API. */
  strict?: boolean;
  /** For a host with no `navigator.gpu`, such as Node: what `create([])` of npm's `webgpu` gives. */
  gpu?: Gpu;
  /** Takes what kernels print. By default it goes to `console.log`. */
  onPrintf?: (text: string) => void;
  wasm?: WasmSource;
}

/** Opens the WebGPU adapter, and gives the `webcl` object for it. */
export async function init(options: InitOptions = {}): Promise<WebCL> {
  checkOptions(options, ["strict", "gpu", "onPrintf", "wasm"]);
  const { gpu = globalThis.navigator?.gpu } = options;
  const print = isCallback(options.onPrintf)
    ? options.onPrintf
    : (text: string) => console.log(text.replace(/\n$/, ""));
  if (typeof gpu?.requestAdapter !== "function") {
    fail(
      "DEVICE_NOT_FOUND",
      globalThis.isSecureContext === undefined
        ? 'there is no WebGPU here: in Node, pass init({ gpu: create([]) }), with `create` of the npm package "webgpu"'
        : "there is no WebGPU here: it needs a browser that has it turned on, and a page on HTTPS or localhost",
    );
  }
  await loadModule(options.wasm);
  const open = () => wasm.Device.open((text: string) => callSafely(() => print(text)));
  return new WebCL(await (options.gpu ? asWorker(options.gpu, open) : open()), Boolean(options.strict));
}
