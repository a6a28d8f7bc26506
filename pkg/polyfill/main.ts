// The polyfill defines `webcl` and WebCL's classes at once, and holds the page until the GPU has answered.

import moduleText from "webcl-wgpu:module";
import { loadModuleNow } from "../src/module.js";
import { addGpu, checkInitOptions, createWebCL, type InitOptions } from "../src/start.js";
import * as api from "../src/webcl/classes.js";
import { addDialects } from "./dialects.js";
import { holdPage } from "./hold.js";

function install(options: InitOptions): void {
  checkInitOptions(options);
  const text = atob(moduleText);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = text.charCodeAt(index);
  loadModuleNow(bytes);

  const webcl = createWebCL(options);
  const globals = { ...api, webcl, ...(options.strict ? {} : addDialects(webcl)) };
  for (const [name, value] of Object.entries(globals)) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
  const ready = addGpu(webcl, options, true);
  Object.defineProperty(webcl, "ready", { value: ready.then(() => webcl) });
  if (globalThis.document && globalThis.navigator.gpu && options.gpu !== null) holdPage(ready);
}

const { webcl, WEBCL_OPTIONS } = globalThis as { webcl?: object; WEBCL_OPTIONS?: InitOptions };
// An element whose id is "webcl" also goes by that name.
if (!(webcl && "createContext" in webcl)) install(WEBCL_OPTIONS ?? {});
