// Type-checks the command and the driver for Windows and macOS, on a Unix machine with neither system's SDK.

import { addRustTarget, run } from "../tests/support/tools.mjs";

for (const target of ["x86_64-pc-windows-gnu", "aarch64-apple-darwin"]) {
  addRustTarget(target);
  // A check links nothing, so the C parts of dependencies need not be compiled.
  const env = { ...process.env, TARGET_CC: "true", TARGET_AR: "true" };
  run("cargo", ["check", "--package=webcl-cli", "--package=webcl-capi", `--target=${target}`], { env });
}
