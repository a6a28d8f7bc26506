// Every case and every benchmark workload through the package in Chromium, and the cases on its CPU device in Node.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { openPage } from "../support/chromium.mjs";
import { openNode } from "../support/node.mjs";
import { cases, readPlans, readWorkloads, workloads } from "../support/suites.mjs";
import { output, program, root } from "../support/tools.mjs";

const exported = mkdtempSync(join(tmpdir(), "webcl-workloads-"));
process.on("exit", () => rmSync(exported, { recursive: true }));
output(program("webcl-bench"), ["export", exported]);

const plans = readPlans([join(root, "tests/cases")]);
const list = readWorkloads(exported);
const page = await openPage(exported);
assert.equal(await page.call("session.mjs", "start"), "gpu");

it("the cases pass in plain Node", async () => {
  const host = openNode();
  assert.equal(await host.call("session.mjs", "start"), "cpu");
  for (const { name, skip, run } of cases(plans)) assert.deepEqual(skip ?? (await run(host)), [], name);
});

it("the cases pass after a warm-up", async () => {
  const host = openNode();
  await host.call("session.mjs", "start", { gpu: null });
  for (const { name, skip, run } of cases(plans, "runCaseWarmedUp")) {
    assert.deepEqual(skip ?? (await run(host)), [], name);
  }
});

describe("in Chromium", () => {
  after(() => page.close());

  describe("the cases", () => {
    for (const { name, skip, run } of cases(plans)) {
      it(name.replace(root, ""), async () => assert.deepEqual(skip ?? (await run(page)), []));
    }

    it("fail on a wrong expected value", async () => {
      const plan = structuredClone(plans.find(({ path }) => path.endsWith("global-read-is-zero.cl")));
      plan.launches[0].args.find((arg) => arg.expected).expected.bytes[0] = 12;
      assert.deepEqual(await cases([plan])[0].run(page), ["run: argument 0: [0] is 11, not 12"]);
    });
  });

  describe("the workloads, against the native OpenCL driver", () => {
    for (const { name, run } of workloads(list)) {
      it(name, async () => assert.deepEqual(await run(page), []));
    }

    it("fail if the kernel is not run", async () => {
      const [idle] = workloads([{ ...list.find(({ name }) => name === "nbody"), launches: [] }]);
      assert.match((await idle.run(page)).join(), /values differ/);
    });
  });

  it("a worker runs a kernel", async () => {
    const squares = await page.page.evaluate(() => {
      const worker = new Worker("/tests/host/worker.mjs", { type: "module" });
      worker.postMessage(Int32Array.of(1, -2, 3));
      return new Promise((resolve) => {
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => resolve(`the worker failed: ${message}`);
      });
    });
    assert.deepEqual(squares, [1, 4, 9]);
  });
});
