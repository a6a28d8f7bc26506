// Builds and runs the benchmark on the best driver there is. `tests/bench/README.md` describes its use.

import { findDriver, NO_DRIVER } from "../tests/support/system.mjs";
import { built, fail, installPackages, run } from "../tests/support/tools.mjs";

const args = process.argv.slice(2);
const script =
  ["overhead", "calls", "translate", "long-node"].includes(args[0]) && `tests/bench/node/${args.shift()}.mjs`;

installPackages();
Object.assign(process.env, findDriver() ?? fail(`the benchmark needs ${NO_DRIVER}`));
if (script || args.includes("--node")) run(process.execPath, ["scripts/build.mjs"]);
if (args[0] === "driver") {
  run("cargo", ["build", "--release", "--package=webcl-capi"]);
  run("tests/bench/driver/run", [built("release", "libwebcl_opencl.so")]);
} else if (script) run(process.execPath, [script, ...args]);
else run("cargo", ["run", "--release", "--package=webcl-bench", "--", ...args]);
