// Loads the wasm module, once for the whole page, worker or process.

import instantiate, { initSync, set_up } from "../wasm/webcl.js";
import type { Ambient } from "./browser/ambient.js";
import { wakeAll } from "./browser/loop.js";
import { type ErrorName, WebCLException } from "./webcl/exception.js";

/** The module's URL, its bytes, a response that holds them, or the module compiled. */
export type WasmSource =
  string | Ambient<"URL" | "Response"> | ArrayBuffer | ArrayBufferView | CompiledModule;
type CompiledModule = typeof globalThis extends { WebAssembly: { Module: { prototype: infer Module } } }
  ? Module
  : object;

interface NodeProcess {
  getBuiltinModule?(name: "node:fs/promises"): { readFile(url: URL): Promise<BufferSource> };
}

let loading: Promise<void> | undefined;

async function start(source: WasmSource): Promise<void> {
  // Node cannot fetch a file. Asking it for a module this way keeps bundlers from following.
  const files = (globalThis as { process?: NodeProcess }).process?.getBuiltinModule?.("node:fs/promises");
  const isFile = (typeof source === "string" || source instanceof URL) && String(source).startsWith("file:");
  await instantiate({ module_or_path: files && isFile ? await files.readFile(new URL(source)) : source });
  connect();
}

function connect(): void {
  set_up((name: ErrorName, message: string) => new WebCLException(name, message), wakeAll);
}

/** Engines refuse an empty module only where a content security policy forbids them all. */
function explain(cause: unknown, advice = ""): Error {
  try {
    new WebAssembly.Module(Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0));
  } catch {
    advice = "; add 'wasm-unsafe-eval' to script-src in the page's content security policy";
  }
  return new Error(`could not load webcl-wgpu's wasm module${advice} (${cause})`, { cause });
}

/** @internal */
export function loadModuleNow(bytes: BufferSource): void {
  try {
    initSync({ module: bytes });
  } catch (cause) {
    throw explain(cause);
  }
  connect();
}

/** @internal After a failure, the next call tries again. */
export function loadModule(source?: WasmSource): Promise<void> {
  loading ??= start(source ?? new URL("../wasm/webcl_bg.wasm", import.meta.url)).catch((cause) => {
    loading = undefined;
    throw explain(cause, '; the option "wasm" says where it is');
  });
  return loading;
}
