// Runs one work-group for a long time through the package. Measures its submissions, its hold on the event loop,
// and how soon it can be cancelled.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { init } from "webcl-wgpu";
import { openDawn } from "../../support/dawn.mjs";

const GROUP = 64;
const MAX_STEPS = 2 ** 32 - 1;
const { values } = parseArgs({
  options: { seconds: { type: "string", default: "30" }, device: { type: "string", default: "gpu" } },
});

/** Gives what so many steps make of `x`, by squaring the map. */
function after(steps, x) {
  let factor = 5;
  let term = 1;
  for (let bit = 0; bit < 32; bit++) {
    if ((steps >>> bit) & 1) x = Math.imul(x, factor) + term;
    term = (Math.imul(term, factor) + term) | 0;
    factor = Math.imul(factor, factor);
  }
  return x >>> 0;
}

let longestSubmission = 0;
const gpu = values.device === "gpu" ? openDawn() : null;
if (gpu) {
  const { submit } = GPUQueue.prototype;
  GPUQueue.prototype.submit = function (commands) {
    const start = performance.now();
    submit.call(this, commands);
    this.onSubmittedWorkDone().then(() => {
      longestSubmission = Math.max(longestSubmission, performance.now() - start);
    });
  };
}

const webcl = await init({ gpu, background: false });
const context = webcl.createContext();
const queue = context.createCommandQueue();
const program = context.createProgram(readFileSync(new URL("../long.cl", import.meta.url), "utf8"));
program.build();
const kernel = program.createKernel("ring");
const out = context.createBuffer(webcl.MEM_READ_WRITE, 4 * GROUP);

function launch(steps, isEndless) {
  kernel.setArg(0, out);
  kernel.setArg(1, steps);
  kernel.setArg(2, Number(isEndless));
  return queue.enqueueNDRangeKernel(kernel, 1, null, [GROUP], [GROUP]);
}

console.log("| Steps | Seconds | Longest submission, ms | Event loop's longest delay, ms |");
console.log("| ---: | ---: | ---: | ---: |");
for (let steps = 2 ** 16; ; ) {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await sleep(5);
  longestSubmission = 0;
  const start = performance.now();
  await launch(steps, false);
  const seconds = (performance.now() - start) / 1000;
  await sleep(5);
  delays.disable();
  const results = new Uint32Array(GROUP);
  await queue.enqueueReadBuffer(out, false, 0, results.byteLength, results);
  assert.deepEqual(
    results,
    results.map((_, id) => after(steps, (id + steps) % GROUP)),
  );
  const row = [steps, seconds.toFixed(2), longestSubmission.toFixed(0), (delays.max / 1e6).toFixed(0)];
  console.log(`| ${row.join(" | ")} |`);
  if (seconds >= values.seconds || steps === MAX_STEPS) break;
  steps = Math.min(MAX_STEPS, Math.ceil(steps * (seconds < 0.5 ? 4 : (1.15 * values.seconds) / seconds)));
}

const endless = launch(0, true);
const outcome = endless.then(null, (error) => error.name);
await sleep(1000);
const start = performance.now();
endless.cancel();
assert.equal(await outcome, "WEBCL_CANCELLED");
console.log(`\nCancelling an endless launch took ${(performance.now() - start).toFixed(0)} ms.`);
process.exit();
