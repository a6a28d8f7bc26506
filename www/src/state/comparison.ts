// Compares the result and the time of the GPU with those of the CPU.

import { signal } from "@preact/signals";
import type { Moment, Plan } from "../plan/plan.js";
import { Stopped } from "../remote.js";
import type { Comparison } from "../run/inspector.worker.js";
import { wasm } from "../wasm.js";
import { createInspector } from "./workers.js";

export const comparison = signal<Comparison | Error | "running" | undefined>(undefined);

const inspector = createInspector();

export function clearComparison(): void {
  inspector.stop();
  comparison.value = undefined;
}

/** Each device runs the first frame from fresh buffers, at the moment's time. */
export async function compare(plan: Plan, moment: Moment): Promise<void> {
  const module = await wasm;
  clearComparison();
  comparison.value = "running";
  const outcome = await inspector
    .call("compare", module, plan, { ...moment, frame: 0 })
    .catch((error: Error) => error);
  if (outcome instanceof Stopped) return;
  inspector.stop();
  comparison.value = outcome;
}
