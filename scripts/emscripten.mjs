// Makes the Emscripten library, in pkg/dist/emscripten, from pkg/emscripten and the driver's wasm module.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { entry_points, initSync } from "../pkg/emscripten/wasm/webcl.js";
import { root } from "../tests/support/tools.mjs";
import { bundle } from "./bundle.mjs";

const source = (name) => join(root, "pkg/emscripten", name);
const outDir = join(root, "pkg/dist/emscripten");
const module = readFileSync(source("wasm/webcl_bg.wasm"));

await bundle(gzipSync(module, { level: 9 }), {
  lib: { entry: source("driver.ts"), formats: ["iife"], name: "Driver", fileName: () => "driver.js" },
  outDir,
});
// Each instance of a program evaluates the bundle anew, and so has a module of its own. Its threads never do.
const driver = join(outDir, "driver.js");
writeFileSync(driver, `function loadWebCLDriver() {\n${readFileSync(driver, "utf8")}\nreturn Driver;\n}\n`);

await bundle(undefined, { ssr: source("cli.ts"), outDir });

initSync({ module });
const names = JSON.stringify([...entry_points().keys()]);
writeFileSync(
  join(outDir, "library.js"),
  `const ENTRY_POINTS = ${names};\n${readFileSync(source("library.js"), "utf8")}`,
);
copyFileSync(source("opencl.cmake"), join(outDir, "opencl.cmake"));
