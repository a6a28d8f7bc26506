// The package on drivers with known faults, which these tests make by editing each shader on its way to Dawn.

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "node:test";
import { openDawn } from "../support/dawn.mjs";
import { openNode } from "../support/node.mjs";
import { cases, readPlans } from "../support/suites.mjs";
import { root } from "../support/tools.mjs";

const host = openNode();

/** Gives the type of the default device. `alter(device)` may change the WebGPU device. */
function startWith(alter) {
  const dawn = openDawn();
  const gpu = {
    async requestAdapter(options) {
      const adapter = await dawn.requestAdapter(options);
      const requestDevice = adapter.requestDevice.bind(adapter);
      adapter.requestDevice = async (descriptor) => {
        const device = await requestDevice(descriptor);
        alter(device);
        return device;
      };
      return adapter;
    },
  };
  return host.call("session.mjs", "start", { gpu });
}

const editing = (edit) => (device) => {
  const create = device.createShaderModule.bind(device);
  device.createShaderModule = (descriptor) => create({ ...descriptor, code: edit(descriptor.code) });
};

const replacing = (name, definition) => (wgsl) => `${wgsl.replaceAll(`${name}(`, "faulty(")}\n${definition}`;

/** Each fault has an edit, and a case that it would make fail. */
const FAULTS = {
  "refuses to cast a word to halves": [
    (wgsl) => wgsl.replaceAll("bitcast<vec2<f16>>", "refused"),
    "language/half-arithmetic.cl",
  ],
  "flushes subnormal halves as it narrows": [
    (wgsl) =>
      `${wgsl.replaceAll(/\bpack2x16float/g, "faulty")}
      fn faulty(x: vec2f) -> u32 { return pack2x16float(select(x, vec2f(), abs(x) < vec2(0x1p-14f))); }`,
    "builtins/half-storage.cl",
  ],
  "flushes subnormal halves as it widens": [
    replacing(
      "unpack2x16float",
      "fn faulty(x: u32) -> vec2f { return unpack2x16float(select(x, 0u, (x & 0x7c00u) == 0u)); }",
    ),
    "builtins/half-storage.cl",
  ],
  "numbers a subgroup's lanes in another order": [
    (wgsl) => wgsl.replaceAll(/subgroupShuffle\(([^,]+), /g, "subgroupShuffle($1, 1u ^ 0u + "),
    "collectives/sub-group-shuffles.cl",
  ],
};

describe("the probes", () => {
  for (const [fault, [edit, file]] of Object.entries(FAULTS)) {
    it(`find a driver that ${fault}`, async () => {
      const [{ run }] = cases(readPlans([join(root, "tests/cases", file)]));
      assert.equal(await startWith(editing(edit)), "gpu");
      assert.deepEqual(await run(host), []);
    });
  }

  it("refuse a driver that cuts loops short", async (t) => {
    const warn = t.mock.method(console, "warn", () => {});
    const cutShort = (wgsl) => wgsl.replace(/for \(var i = (.*?);/, "for (var i = min($1, 65535u);");
    assert.equal(await startWith(editing(cutShort)), "cpu");
    assert.match(warn.mock.calls[0].arguments[0], /does not run a long loop to its end/);
  });

  it("go in one submission", async (t) => {
    let submit;
    await startWith((device) => {
      submit = t.mock.method(device.queue, "submit");
    });
    assert.equal(submit.mock.callCount(), 1);
  });
});
