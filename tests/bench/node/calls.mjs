// The processor time of calls by name, over that of WebCL's own calls, for many tiny launches on each device.

import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { init } from "webcl-wgpu";
import { openDawn } from "../../support/dawn.mjs";
import { processorTime, timeInTurn } from "./timing.mjs";

const SOURCE = "kernel void add(global uint *counters, uint step) { counters[get_global_id(0)] += step; }";
const COUNTERS = 64;
const { values } = parseArgs({
  options: { launches: { type: "string", default: "10000" }, rounds: { type: "string", default: "15" } },
});
const [launches, rounds] = [values.launches, values.rounds].map(Number);
assert.ok(
  [launches, rounds].every((count) => Number.isInteger(count) && count > 0),
  "counts are positive whole numbers",
);

console.log("| Device | WebCL's calls, ms | Calls by name, ms | Ratio |\n| --- | --: | --: | --: |");
for (const [device, gpu] of Object.entries({ GPU: openDawn(), CPU: null })) {
  const webcl = await init({ gpu });
  const context = webcl.createContext(webcl[`DEVICE_TYPE_${device}`]);
  const queue = context.createCommandQueue();
  const counters = context.createBuffer(webcl.MEM_READ_WRITE, 4 * COUNTERS);
  const { add } = await webcl.compile(SOURCE, { queue });
  const program = context.createProgram(SOURCE);
  program.build();
  const kernel = program.createKernel("add");

  let batches = 0;
  const batchOf = (launch) => async () => {
    for (let step = 0; step < launches; step++) launch(step);
    await queue.finish();
    batches++;
  };
  const byIndex = (step) => {
    kernel.setArg(0, counters);
    kernel.setArg(1, step);
    queue.enqueueNDRangeKernel(kernel, 1, null, [COUNTERS]);
  };
  const byName = (step) => add(COUNTERS, { counters, step });
  const [plain, named] = await timeInTurn([byIndex, byName].map(batchOf), rounds, processorTime);

  const sums = new Uint32Array(COUNTERS);
  await queue.enqueueReadBuffer(counters, false, 0, sums.byteLength, sums);
  assert.deepEqual(
    sums,
    new Uint32Array(COUNTERS).fill((batches * launches * (launches - 1)) / 2),
    "launches were lost",
  );
  console.log(`| ${device} | ${plain.toFixed(1)} | ${named.toFixed(1)} | ${(named / plain).toFixed(2)} |`);
}
process.exit();
