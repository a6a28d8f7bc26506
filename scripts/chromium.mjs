// Runs self-checking kernels, or the workloads that `webcl-bench export` wrote, through the built package
// in headless Chromium.

import { resolve } from "node:path";
import { openPage } from "../tests/browser/chromium.mjs";
import { cases, readPlans, readWorkloads, workloads } from "../tests/browser/suites.mjs";
import { fail } from "./tools.mjs";

const [kind, ...given] = process.argv.slice(2);
const paths = given.map((path) => resolve(path));
if (!(kind === "cases" && paths.length > 0) && !(kind === "workloads" && paths.length === 1)) {
  fail("usage: node scripts/chromium.mjs cases FILE|DIR...\n       node scripts/chromium.mjs workloads DIR");
}

const entries = kind === "cases" ? cases(readPlans(paths)) : workloads(readWorkloads(paths[0]));
const page = await openPage(paths[0]);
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
