// The state of the self-test, and its report.

import { signal } from "@preact/signals";
import { version } from "webcl-wgpu/package.json";
import { Remote, Stopped } from "../remote.js";
import type { Device } from "../sketch/sketch.js";
import type { Selftest } from "./selftest.worker.js";

const worker = new Remote<Selftest>(
  () => new Worker(new URL("./selftest.worker.ts", import.meta.url), { type: "module" }),
);

export const report = signal("");
export const isRunning = signal(false);
/** This says what is running, or how the last run ended. */
export const status = signal("");
/** This goes from 0 to 1. */
export const progress = signal(0);

function add(...lines: string[]): void {
  report.value += lines.map((line) => `${line}\n`).join("");
}

function asFaults(error: Error): string[] {
  if (error instanceof Stopped) throw error;
  return [`${error.name}: ${error.message}`];
}

/** Gives the line of counts. */
async function runCases(device: Device): Promise<string> {
  const names = await worker.call("names");
  let failed = 0;
  for (const [at, name] of names.entries()) {
    status.value = name;
    const faults = await worker.call("runCase", device, name).catch(asFaults);
    if (faults.length > 0) {
      failed++;
      add(`FAIL ${name}`, ...faults.flatMap((fault) => fault.split("\n")).map((line) => `    ${line}`));
    }
    progress.value = (at + 1) / names.length;
  }
  return `${names.length - failed} passed, ${failed} failed`;
}

export async function run(device: Device): Promise<void> {
  isRunning.value = true;
  progress.value = 0;
  report.value = "";
  status.value = "opening the device";
  add(`webcl-wgpu ${version} self-test`, `Browser: ${navigator.userAgent}`);
  try {
    add(...(await worker.call("describe", device)));
    const counts = await runCases(device);
    add(counts);
    status.value = "the benchmark";
    add(...(await worker.call("runBenchmark", device).catch(asFaults)));
    status.value = counts;
  } catch (error) {
    const cause = error instanceof Stopped ? "Stopped" : `Failed: ${(error as Error).message}`;
    add(`${cause} (during ${status.value})`);
    status.value = cause;
  }
  worker.stop();
  isRunning.value = false;
}

export function stop(): void {
  worker.stop();
}
