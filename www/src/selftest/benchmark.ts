// Measures a device for a second or two. `crate/cli/src/selftest/benchmark.rs` does the same natively, and describes
// the settings.

import type { WebCLCommandQueue, WebCLKernel } from "webcl-wgpu";
import source from "../../../crate/cases/benchmark/benchmark.cl?raw";
import settings from "../../../crate/cases/benchmark/benchmark.json";
import type { Host } from "./case.js";

type Measure = (typeof settings.measures)[number];

/** Gives a line for each measure. */
export async function runBenchmark({ webcl, context, queue }: Host): Promise<string[]> {
  const program = context.createProgram(source);
  program.build();
  const buffer = context.createBuffer(webcl.MEM_READ_WRITE, settings.bufferBytes);
  const lines: string[] = [];
  for (const measure of settings.measures) {
    const kernel = program.createKernel(measure.kernel);
    kernel.setArg(0, buffer);
    // The first launches compile the kernel, and then specialise it.
    await launchRate(queue, kernel, measure, settings.leastSeconds / 2);
    const rate = measure.amount * (await launchRate(queue, kernel, measure, settings.leastSeconds));
    lines.push(`${measure.title}: ${rate.toFixed(2)} ${measure.unit}`);
  }
  return lines;
}

async function launchRate(
  queue: WebCLCommandQueue,
  kernel: WebCLKernel,
  { items, waits }: Measure,
  leastSeconds: number,
): Promise<number> {
  for (let launches = 1; ; launches *= 2) {
    const start = performance.now();
    for (let launch = 1; launch <= launches; launch++) {
      const event = queue.enqueueNDRangeKernel(kernel, 1, null, [items]);
      if (waits || launch === launches) await event;
    }
    const seconds = (performance.now() - start) / 1000;
    if (seconds >= leastSeconds) return launches / seconds;
  }
}
