// Compiles the open sketch's source, and keeps its steps in line with the kernels.

import { batch, computed, signal } from "@preact/signals";
import type { DescribeOptions, Diagnostic } from "webcl-wgpu";
import type { Analysis, Compiler } from "../compiler.worker.js";
import type { Kernel } from "../plan/kernel.js";
import { Remote, Stopped } from "../remote.js";
import { followKernels } from "../sketch/steps.js";
import { wasm } from "../wasm.js";
import { device } from "./device.js";
import { adjust, opening, sketch } from "./document.js";

/** A compilation that is outdated, and has taken this long, is abandoned with its worker. */
const PATIENCE_MS = 1500;
const CPU_EXTENSIONS = ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"];

export const compiler = new Remote<Compiler>(
  () => new Worker(new URL("../compiler.worker.ts", import.meta.url), { type: "module" }),
);

export interface Program {
  opening: number;
  source: string;
  options: DescribeOptions;
  kernels: Kernel[];
}

const lastValid = signal<Program | undefined>(undefined);
const lastReport = signal<{ source: string; diagnostics: Diagnostic[] } | undefined>(undefined);

/** This is the open sketch's last source that compiled, so the form stays through a half-made edit. */
export const program = computed(() =>
  lastValid.value?.opening === opening.value ? lastValid.value : undefined,
);
/** Diagnostics go as soon as the source changes, since their places no longer hold. */
export const diagnostics = computed(() =>
  lastReport.value?.source === sketch.value.source ? lastReport.value.diagnostics : [],
);

let latest: { key: string; started: number; analysis: Promise<Program & Analysis> } | undefined;

function currentKey(): string {
  return JSON.stringify([opening.value, device.value, sketch.value.options, sketch.value.source]);
}

async function analyse(): Promise<Program & Analysis> {
  const own = { opening: opening.value, source: sketch.value.source };
  const extensions = ["cl_khr_fp16", ...(device.value === "cpu" ? CPU_EXTENSIONS : [])];
  const options = { buildOptions: sketch.value.options, extensions, wasm: await wasm };
  return { ...own, options, ...(await compiler.call("analyse", own.source, options)) };
}

export function stopCompiling(): void {
  if (!compiler.isBusy) return;
  latest = undefined;
  compiler.stop();
}

function accept(analysis: Program & Analysis): void {
  if (lastReport.value === analysis) return;
  batch(() => {
    lastReport.value = analysis;
    if (analysis.kernels.length === 0) return;
    const before = program.value?.kernels ?? [];
    lastValid.value = analysis;
    adjust((old) => followKernels(old, analysis.kernels, before));
  });
}

/** Compiles the source as it is once any edits made meanwhile are counted, and rejects if that has no kernel. */
export async function compile(): Promise<void> {
  for (;;) {
    const key = currentKey();
    if (latest?.key !== key) {
      if (latest && performance.now() - latest.started > PATIENCE_MS) stopCompiling();
      latest = { key, started: performance.now(), analysis: analyse() };
    }
    const outcome = await latest.analysis.catch((error: Error) => error);
    if (key !== currentKey()) continue;
    if (outcome instanceof Stopped) throw outcome;
    if (outcome instanceof Error) {
      latest = undefined;
      throw outcome;
    }
    accept(outcome);
    if (outcome.kernels.length > 0) return;
    const hasErrors = outcome.diagnostics.some(({ severity }) => severity === "error");
    throw new Error(
      hasErrors ? "The source has errors, which are listed under it." : "The source has no kernel.",
    );
  }
}
