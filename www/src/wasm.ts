// The package's module is compiled once, and handed to each worker.

import url from "webcl-wgpu/webcl.wasm?url";

export const WASM_URL = url;

export const wasm: Promise<WebAssembly.Module> = fetch(url).then(async (response) =>
  WebAssembly.compile(await response.arrayBuffer()),
);
