// Builds the package: the wasm module and its bindings into pkg/wasm, and the TypeScript, the polyfill and the
// Emscripten library into pkg/dist. With --quick the modules are unoptimised and keep their function names.
// With --playground it builds only the playground's module for files, which is no part of the package.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { addRustTarget, built, installPackages, npm, root, run } from "../tests/support/tools.mjs";

const TARGET = "wasm32-unknown-unknown";
/** A panic then names only its file, which saves 2% of the download. rustc has no stable flag for that. */
const WITHOUT_PANIC_LINES = {
  env: {
    ...process.env,
    RUSTC_BOOTSTRAP: "1",
    CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS: "-Zlocation-detail=file",
  },
};
const flag = { type: "boolean" };
const { quick, playground } = parseArgs({ options: { quick: flag, playground: flag } }).values;

run("cargo", ["--version"]);
installPackages();
addRustTarget(TARGET);

function buildModule(crate, library, folder) {
  const selection = [`--package=${crate}`, `--target=${TARGET}`, `--profile=${quick ? "dev" : "wasm"}`];
  // The CPU device needs SIMD anyway. Copying 16 bytes at a time saves 1% of the download.
  run("cargo", ["rustc", ...selection, "--", "-Ctarget-feature=+simd128"], quick ? {} : WITHOUT_PANIC_LINES);
  const module = built(TARGET, quick ? "debug" : "wasm", `${library}.wasm`);
  run("cargo", ["run", "--package=webcl-bindgen", "--", module, folder]);
  if (!quick) {
    const bound = `${folder}/webcl_bg.wasm`;
    const passes = [
      "-Oz",
      // Rebuilding the control flow saves 0.5% of the download, once two more rounds have tidied up after it.
      ...["--flatten", "--rereloop", "-Oz", "-Oz"],
      // The lowest addresses are the far end of the stack.
      "--low-memory-unused",
      // In order of name, the copies of a generic function lie within gzip's window, which saves 2% of the download.
      "--reorder-functions-by-name",
      // Inlining would undo that.
      "--skip-pass=inlining-optimizing",
      // gzip does better with similar functions and repeated expressions than merging them does.
      "--skip-pass=merge-similar-functions",
      "--skip-pass=local-cse",
    ];
    npm("exec", "--", "wasm-opt", bound, ...passes, "--output", bound);
  }
}

if (playground) {
  buildModule("webcl-files", "webcl_files", "www/files/wasm");
  process.exit();
}
buildModule("webcl-web", "webcl_web", "pkg/wasm");
buildModule("webcl-capi", "webcl_opencl", "pkg/emscripten/wasm");
rmSync(join(root, "pkg/dist"), { recursive: true, force: true });
// Only the bundler plugin may use Node's types.
for (const project of ["pkg/src/plugin", "pkg"]) npm("exec", "--", "tsc", "--project", project);
run(process.execPath, ["scripts/polyfill.mjs"]);
run(process.execPath, ["scripts/emscripten.mjs"]);
