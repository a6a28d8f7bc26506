// Runs piglit's programs for OpenCL's API on our driver, with both devices. PoCL too fails each of the exceptions.

import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findDriver, findPiglit, NO_DRIVER } from "../tests/support/system.mjs";
import { buildWorkspace, fail, installPackages, program, root } from "../tests/support/tools.mjs";

const piglit = findPiglit(["bin/cl-api-build-program"]);
const exceptions = JSON.parse(readFileSync(join(root, "tests/piglit/api-exceptions.json"), "utf8"));
installPackages();
const driver = findDriver() ?? fail(`the tests need ${NO_DRIVER}`);
buildWorkspace();

const webcl = program("webcl");
const env = { ...process.env, ...driver, PIGLIT_SOURCE_DIR: piglit };
env.LD_LIBRARY_PATH = [join(piglit, "lib"), env.LD_LIBRARY_PATH].filter(Boolean).join(":");
const names = readdirSync(join(piglit, "bin")).filter((name) => /^cl-(api|custom)-/.test(name));

for (const device of ["gpu", "cpu"]) {
  const counts = { passed: 0, excepted: 0, failed: 0 };
  for (const name of names) {
    const command = ["exec", `--device=${device}`, "--log", "--", join(piglit, "bin", name)];
    const { stdout, stderr } = spawnSync(webcl, command, { env, encoding: "utf8", timeout: 300_000 });
    const verdict = stdout.match(/PIGLIT: \{"result": "(\w+)"/)?.[1];
    if (verdict === "pass") counts.passed++;
    else if (verdict === "fail" && name in exceptions) counts.excepted++;
    else {
      counts.failed++;
      process.exitCode = 1;
      console.error(`${name} fails on the ${device}:\n${stdout}${stderr}`);
    }
  }
  console.log(`${device}: ${counts.passed} passed, ${counts.excepted} excepted, ${counts.failed} failed`);
}
