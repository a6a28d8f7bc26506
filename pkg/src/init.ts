import { loadModule } from "./module.js";
import { addGpu, checkInitOptions, createWebCL, type InitOptions } from "./start.js";
import type { WebCL } from "./webcl/webcl.js";

/** Gives the `webcl` object. Its default device is the WebGPU adapter, or without one the CPU. */
export async function init(options: InitOptions = {}): Promise<WebCL> {
  checkInitOptions(options);
  await loadModule(options.wasm);
  const webcl = createWebCL(options);
  await addGpu(webcl, options, false);
  return webcl;
}
