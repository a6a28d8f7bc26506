// Bundles the polyfill, with the wasm module inside, as one classic script.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../tests/support/tools.mjs";
import { bundle } from "./bundle.mjs";

await bundle(readFileSync(join(root, "pkg/wasm/webcl_bg.wasm")), {
  lib: {
    entry: "pkg/polyfill/main.ts",
    formats: ["iife"],
    name: "webcl",
    fileName: () => "webcl-polyfill.js",
  },
  outDir: "pkg/dist",
});
