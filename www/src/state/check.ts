// Runs each result again under the sanitizer, out of sight, so that neither its time nor its coming is held up.

import { signal } from "@preact/signals";
import { oncePerPlace } from "../place.js";
import type { Moment, Plan } from "../plan/plan.js";
import type { Inspection } from "../run/inspector.worker.js";
import { wasm } from "../wasm.js";
import { createInspector } from "./workers.js";

/** A slider that is being dragged is checked once it rests. */
const PAUSE_MS = 100;
/** An animation spends at most this share of its time on checks, and has at most one in a second. */
const SHARE = 0.1;
const INTERVAL_MS = 1000;

export interface Check extends Inspection {
  /** This says why the check did not end. */
  failure?: string;
}

/** This is absent until a check of the present result has ended. */
export const check = signal<Check | undefined>(undefined);
export const isChecking = signal(false);

const inspector = createInspector();
let budget: number | undefined;
let latest = 0;
let dueAt = 0;

export function isCheckDue(): boolean {
  return !isChecking.value && performance.now() > dueAt;
}

export function stopCheck(): void {
  latest++;
  isChecking.value = false;
  if (inspector.isBusy) inspector.stop();
}

export function clearCheck(): void {
  stopCheck();
  check.value = undefined;
}

async function inspect(plan: Plan, moment: Moment, needsRaces: boolean): Promise<Check> {
  if (budget !== plan.budget) inspector.stop();
  budget = plan.budget;
  try {
    return await inspector.call("check", await wasm, plan, moment, needsRaces);
  } catch (error) {
    return { findings: [], includesRaces: false, failure: (error as Error).message };
  }
}

/** The plan's buffers must hold what the frame started from. Its findings join those of the earlier frames. */
export async function startCheck(plan: Plan, moment: Moment, needsRaces: boolean): Promise<void> {
  stopCheck();
  const own = latest;
  isChecking.value = true;
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  if (own !== latest) return;
  const start = performance.now();
  const outcome = await inspect(plan, moment, needsRaces);
  if (own !== latest) return;
  dueAt = performance.now() + Math.max(INTERVAL_MS, (performance.now() - start) / SHARE);
  check.value = {
    ...outcome,
    findings: oncePerPlace([...(check.value?.findings ?? []), ...outcome.findings]),
  };
  isChecking.value = false;
}
