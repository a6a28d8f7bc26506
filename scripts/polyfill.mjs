// Bundles the polyfill, with the wasm module inside, as one classic script.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { root } from "../tests/support/tools.mjs";

const MODULE = "webcl-wgpu:module";
const text = readFileSync(join(root, "pkg/wasm/webcl_bg.wasm"), "base64");

await build({
  root,
  configFile: false,
  logLevel: "warn",
  plugins: [
    {
      name: "module",
      resolveId: (id) => (id === MODULE ? `\0${id}` : null),
      load: (id) => (id === `\0${MODULE}` ? `export default "${text}";` : null),
    },
  ],
  // Only the loader that fetches the module asks for this, and the polyfill leaves that out.
  define: { "import.meta.url": "undefined" },
  build: {
    lib: {
      entry: "pkg/polyfill/main.ts",
      formats: ["iife"],
      name: "webcl",
      fileName: () => "webcl-polyfill.js",
    },
    outDir: "pkg/dist",
    emptyOutDir: false,
    // Pages may print the names of classes, and may be in any encoding.
    minify: false,
    rolldownOptions: { output: { comments: false } },
  },
});
