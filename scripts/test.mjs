// Builds everything and runs every test: cargo's, then the package's in Node and in browsers.

import { join } from "node:path";
import {
  findBun,
  findChromium,
  findClang,
  findDriver,
  findFirefox,
  findOpenCLHeaders,
  findPyOpenCL,
  hasEmscripten,
  hasOpenCL,
  NO_DRIVER,
} from "../tests/support/system.mjs";
import {
  buildWorkspace,
  fail,
  filesUnder,
  installPackages,
  root,
  run,
  WORKSPACE,
} from "../tests/support/tools.mjs";

installPackages();
const driver = findDriver();
const missing = [
  !findChromium() && "Chromium: Debian's package chromium, or any Chrome named in CHROMIUM",
  !findFirefox() && "Firefox 146 or later: Debian's package firefox-esr, or any named in FIREFOX",
  !hasOpenCL() && "a native OpenCL driver to compare with: Debian's package pocl-opencl-icd",
  !findOpenCLHeaders() &&
    "a C compiler with OpenCL's headers and loader: Debian's package ocl-icd-opencl-dev",
  !hasEmscripten() && "emcc and cmake on PATH: `.ci/run` shows how to install them",
  !findPyOpenCL() && "PyOpenCL: Debian's package python3-pyopencl, or any Python with it named in PYTHON",
  !findClang() && "clang 19 or later, which Emscripten brings, or any named in CLANG",
  !findBun() && "bun on PATH, or named in BUN",
  !process.env.DXC_LIBRARY && "DXC's shared library, named in DXC_LIBRARY: `.ci/run` shows how to get it",
  !driver && NO_DRIVER,
].filter(Boolean);
if (missing.length > 0) fail(`the tests need\n${missing.map((need) => `  - ${need}`).join("\n")}`);
Object.assign(process.env, driver);

buildWorkspace();
run("cargo", ["test", ...WORKSPACE, "--no-fail-fast"]);

run(process.execPath, ["scripts/build.mjs"]);
run(process.execPath, ["scripts/build.mjs", "--playground"]);
const files = filesUnder(join(root, "tests"), /\.test\.mjs$/);
run(process.execPath, ["--test", "--test-concurrency=1", "--test-reporter=spec", ...files]);
