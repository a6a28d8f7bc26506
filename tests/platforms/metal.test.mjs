// The package on a model of Metal, whose shaders a compiler with fast math has compiled.

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "node:test";
import { openNode } from "../support/node.mjs";
import { cases, readPlans } from "../support/suites.mjs";
import { root } from "../support/tools.mjs";
import { compile } from "./metal/compiler.mjs";
import { openMetalModel } from "./metal/gpu.mjs";

const plans = readPlans([join(root, "tests/cases")]);
const withFloats = plans.filter(({ source }) => /\b(float|half|double)/.test(source));

const host = openNode();
assert.equal(await host.call("session.mjs", "start", { gpu: openMetalModel(), budget: Infinity }), "gpu");

describe("the model of Metal", () => {
  it("reorders a sum, and assumes that there is no infinity", () => {
    const run = compile(`@group(0) @binding(0) var<storage, read_write> x: array<f32>;
      fn float_from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }
      @compute @workgroup_size(1) fn main() {
        x[0] = (x[0] + x[1]) - x[1];
        x[2] = f32(x[2] == float_from_bits(0x7f800000u));
      }`);
    const [bytes] = run([1, 1, 1], [new Uint8Array(Float32Array.of(1, 2 ** 30, Infinity).buffer)]);
    const [sum, , isInfinite] = new Float32Array(Uint8Array.from(bytes).buffer);
    assert.deepEqual([sum, isInfinite === 1], [1, false]);
  });

  for (const { name, run } of cases(withFloats)) {
    it(`passes ${name.replace(root, "")}`, async () => assert.deepEqual(await run(host), []));
  }
});
