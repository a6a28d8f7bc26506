// Runs self-checking kernels, or the workloads that `webcl-bench export` wrote, through the built package
// in headless Chromium or, with --node, on the CPU device in Node.

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { openPage } from "../tests/support/chromium.mjs";
import { openNode } from "../tests/support/node.mjs";
import { cases, readPlans, readWorkloads, workloads } from "../tests/support/suites.mjs";
import { fail } from "../tests/support/tools.mjs";

const { values, positionals } = parseArgs({
  options: { node: { type: "boolean" }, "no-webgpu": { type: "boolean" }, except: { type: "string" } },
  allowPositionals: true,
});
const [kind, ...given] = positionals;
const paths = given.map((path) => resolve(path));
const runsCases = kind === "cases" && paths.length > 0;
const runsWorkloads = kind === "workloads" && paths.length === 1 && !values.node;
if (!runsCases && !runsWorkloads) {
  fail(`usage: node scripts/chromium.mjs cases [--node] [--no-webgpu] [--except FILE] FILE|DIR...
       node scripts/chromium.mjs workloads [--no-webgpu] DIR`);
}
if (values.except) paths.push(`--except=${resolve(values.except)}`);

const entries = runsCases ? cases(readPlans(paths)) : workloads(readWorkloads(paths[0]));
const page = values.node ? openNode() : await openPage(paths[0], { webgpu: !values["no-webgpu"] });
const device = await page.call("session.mjs", "start");
const expectedDevice = values.node || values["no-webgpu"] ? "cpu" : "gpu";
if (device !== expectedDevice) fail(`the default device is the ${device}`);
const count = { passed: 0, failed: 0, skipped: 0 };
for (const { name, skip, run } of entries) {
  const notes = skip ? [skip] : await run(page);
  const status = skip ? "skipped" : notes.length > 0 ? "failed" : "passed";
  count[status]++;
  console.log([`${status} ${name}`, ...notes].join("\n    "));
}
await page.close();
console.log(`${count.passed} passed, ${count.failed} failed, ${count.skipped} skipped`);
process.exitCode = count.failed > 0 ? 1 : 0;
