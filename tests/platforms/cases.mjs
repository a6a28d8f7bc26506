// Runs every case on the CPU device of this process, and prints those that fail.

import { join } from "node:path";
import { openNode } from "../support/node.mjs";
import { cases, readPlans } from "../support/suites.mjs";
import { root } from "../support/tools.mjs";

const host = openNode();
await host.call("session.mjs", "start", { gpu: null });
const all = cases(readPlans([join(root, "tests/cases")]));
let failed = 0;
for (const { name, run } of all) {
  const faults = await run(host);
  if (faults.length > 0) console.log(`${name}: ${faults.join("\n")}`);
  failed += Math.sign(faults.length);
}
console.log(`${all.length - failed} passed, ${failed} failed`);
