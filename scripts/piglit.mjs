// Runs piglit's OpenCL programs through `webcl test`, which gets any arguments, such as `--share 1/8`.
// With `--portable`, Tint then checks every shader that they compiled.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { findDriver, findPiglit, NO_DRIVER } from "../tests/support/system.mjs";
import { buildWorkspace, built, fail, installPackages, program, root, run } from "../tests/support/tools.mjs";

const FOLDERS = ["tests/cl/program", "generated_tests/cl"];

const piglit = findPiglit(FOLDERS);

const options = process.argv.slice(2);
if (!options.some((option) => option.startsWith("--device"))) options.push("--device=gpu");

installPackages();
if (!options.some((option) => option.endsWith("cpu"))) {
  Object.assign(process.env, findDriver() ?? fail(`the tests need ${NO_DRIVER}`));
}
buildWorkspace();

const shaders = built("piglit-shaders");
rmSync(shaders, { recursive: true, force: true });
run(program("webcl"), [
  "test",
  `--except=${join(root, "tests/piglit/exceptions.txt")}`,
  `--emit=${shaders}`,
  ...options,
  ...FOLDERS.map((folder) => join(piglit, folder)),
]);
// Otherwise the shaders use wgpu's 64-bit integers, which are not WGSL.
if (options.includes("--portable")) run(process.execPath, ["scripts/tint.mjs", shaders]);
