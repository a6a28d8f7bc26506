// Builds and runs the benchmark on the best driver there is, passing on its arguments.

import { findDriver, NO_DRIVER } from "./system.mjs";
import { fail, installPackages, run } from "./tools.mjs";

installPackages();
Object.assign(process.env, findDriver() ?? fail(`the benchmark needs ${NO_DRIVER}`));
run("cargo", ["run", "--release", "--package=webcl-bench", "--", ...process.argv.slice(2)]);
