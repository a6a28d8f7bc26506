// Tint, which is stricter than naga, accepts the WGSL of every case, workload and example.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { translate } from "webcl-wgpu";
import { openTint } from "../support/dawn.mjs";
import { headersBeside, readPlans } from "../support/suites.mjs";
import { filesUnder, output, program, root } from "../support/tools.mjs";

const tint = await openTint();
const plans = readPlans([join(root, "tests/cases")]).filter((plan) => !plan.expectBuildFail);
const files = ["tests/bench/workloads", "www/examples"].flatMap((folder) =>
  filesUnder(join(root, folder), /\.cl$/),
);

describe("Tint", () => {
  after(() => tint.close());

  it("refuses a barrier that only some invocations reach", async () => {
    const wgsl = `@compute @workgroup_size(4)
      fn main(@builtin(local_invocation_index) i: u32) { if i > 1 { workgroupBarrier(); } }`;
    assert.match(await tint.errors(wgsl), /uniform control flow/);
  });

  for (const [what, flag, sign] of [
    ["suspend and resume work-groups", "--suspend", "resuming_at"],
    ["keep their arrays in a buffer", "--spill", "spilled"],
  ]) {
    it(`accepts the shaders that ${what}`, async (test) => {
      const folder = mkdtempSync(join(tmpdir(), "webcl-"));
      test.after(() => rmSync(folder, { recursive: true }));
      const flags = [flag, "--budget=inf", "--portable", `--emit=${folder}`];
      output(program("webcl"), ["test", join(root, "tests/cases/language"), ...flags]);
      const shaders = filesUnder(folder, /\.wgsl$/).map((file) => readFileSync(file, "utf8"));
      assert.ok(shaders.some((wgsl) => wgsl.includes(sign)));
      for (const wgsl of shaders) assert.ifError(await tint.errors(wgsl));
    });
  }

  const plain = files.map((sourcePath) => ({ sourcePath, source: readFileSync(sourcePath) }));
  for (const { sourcePath, source, buildOptions } of [...plans, ...plain]) {
    it(`accepts ${sourcePath.replace(root, "")}`, async () => {
      const includes = headersBeside(sourcePath);
      const options = {
        fileName: sourcePath,
        buildOptions,
        includes,
        extensions: ["cl_khr_fp64", "cl_khr_fp16"],
      };
      const { kernels, diagnostics } = await translate(source, options);
      assert.deepEqual(
        diagnostics.filter(({ severity }) => severity === "error"),
        [],
      );
      assert.notEqual(kernels.length, 0);
      for (const { wgsl } of kernels) assert.ifError(await tint.errors(wgsl));
    });
  }
});
