// Runs programs on our OpenCL driver, or on the machine's own.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { program, root } from "../support/tools.mjs";

export const scratch = mkdtempSync(join(tmpdir(), "webcl-capi-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

const webcl = program("webcl");
const compiled = new Set();

/** Gives the path of a C host, which is compiled against the system's headers and loader. */
export function host(name) {
  const path = join(scratch, name);
  if (!compiled.has(name)) {
    const source = join(root, "tests/capi/hosts", `${name}.c`);
    succeeds(runPlain(["cc", "-Wall", "-Wextra", "-Werror", source, "-o", path, "-pthread", "-lOpenCL"]));
    compiled.add(name);
  }
  return path;
}

export function runPlain([command, ...args], variables = {}) {
  const env = { ...process.env, XDG_CACHE_HOME: scratch, ...variables };
  const result = spawnSync(command, args, { cwd: scratch, env, encoding: "utf8", timeout: 120_000 });
  if (result.error) throw result.error;
  return result;
}

/** Runs a command through `webcl exec`, which gets `flags`. */
export function runOnOurs(flags, command, variables) {
  return runPlain([webcl, "exec", ...flags, "--", ...command], variables);
}

export function succeeds(result, expectedOutput) {
  assert.equal(result.status, 0, `${result.signal ?? ""}${result.stdout}${result.stderr}`);
  if (expectedOutput !== undefined) assert.equal(result.stdout, expectedOutput);
  return result;
}
