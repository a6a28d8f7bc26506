// Builds the package: the wasm module and its bindings into pkg/wasm, the TypeScript and the polyfill into pkg/dist.
// With --quick the module is unoptimised and keeps its function names.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { built, installPackages, npm, output, root, run } from "../tests/support/tools.mjs";

const TARGET = "wasm32-unknown-unknown";
const { quick } = parseArgs({ options: { quick: { type: "boolean" } } }).values;

run("cargo", ["--version"]);
installPackages();
if (!existsSync(output("rustc", ["--print=target-libdir", `--target=${TARGET}`]).trim())) {
  run("rustup", ["target", "add", TARGET]);
}

run("cargo", ["build", "--package=webcl-web", `--target=${TARGET}`, `--profile=${quick ? "dev" : "wasm"}`]);
const module = built(TARGET, quick ? "debug" : "wasm", "webcl_web.wasm");
run("cargo", ["run", "--package=webcl-bindgen", "--", module, "pkg/wasm"]);
if (!quick) {
  // In order of name, the copies of a generic function lie within gzip's window, which saves 2% of the download.
  const bound = "pkg/wasm/webcl_bg.wasm";
  // Inlining would undo that.
  const passes = [
    "-O2",
    "--shrink-level=2",
    "--skip-pass=inlining-optimizing",
    "--reorder-functions-by-name",
  ];
  npm("exec", "--", "wasm-opt", bound, ...passes, "--output", bound);
}
rmSync(join(root, "pkg/dist"), { recursive: true, force: true });
npm("exec", "--", "tsc", "--project", "pkg");
run(process.execPath, ["scripts/polyfill.mjs"]);
