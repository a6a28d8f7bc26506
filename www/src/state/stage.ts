// Runs the open sketch, once or frame after frame. One loop owns the runner, and all else asks that loop.

import { batch, computed, signal } from "@preact/signals";
import { type Moment, type Plan, takes, timeAfter } from "../plan/plan.js";
import type { Setup } from "../plan/setup.js";
import { Stopped } from "../remote.js";
import { MAX_PRINTED } from "../run/printed.js";
import type { Sketch } from "../sketch/sketch.js";
import { wasm } from "../wasm.js";
import { clearCheck, isCheckDue, startCheck } from "./check.js";
import { clearComparison } from "./comparison.js";
import { files } from "./contents.js";
import { hasGpu } from "./device.js";
import { edit, revision, sketch } from "./document.js";
import { program, stopCompiling } from "./program.js";
import { figure, makeFigure, result, resultSetup } from "./result.js";
import { readySetup, setup } from "./setup.js";
import { runner } from "./workers.js";

/** A launch has this long to heed a request to stop, and then its worker is ended. */
const PATIENCE_MS = 2000;

export const status = signal<"running" | "done" | "failed" | "stopped">("running");
/** This counts the frames and the failures, by which a script can tell one outcome from the next. */
export const outcomes = signal(0);
const failure = signal<{ message: string; revision: number } | undefined>(undefined);
/** Once the sketch has changed, only what is still wrong with its form is said of a failed run. */
export const problem = computed(() => {
  if (!failure.value) return "";
  return failure.value.revision === revision.value ? failure.value.message : setup.value.form.problems;
});
export const printed = signal("");
export const isPlaying = signal(false);
/** A launch is under way, which may be a later frame's. */
export const isLaunching = signal(false);
export const canPlay = computed(() => takes((resultSetup.value ?? setup.value).plan, "time", "frame"));

/** The runner has the sketch at this revision. */
const runningRevision = signal<number | undefined>(undefined);
export const isOutdated = computed(() => runningRevision.value !== revision.value);

/** This is the state of one run, from fresh buffers until the next. */
interface Run {
  /** A slider replaces this. */
  setup?: Setup;
  moment: Moment;
  wants: Set<"frame" | "figure">;
  wake?: () => void;
}

let current: Run | undefined;
/** This settles when the runner has no more to do for earlier runs. */
let work: Promise<unknown> = Promise.resolve();
let runnerBudget: number | undefined;

runner.onText = (text) => {
  printed.value = (printed.value + text).slice(-MAX_PRINTED - 1);
};

/** Waits for a step of a run, and ends the run if another has taken its place meanwhile. */
async function during<Value>(run: Run, step: Promise<Value>): Promise<Value> {
  const value = await step;
  if (run !== current) throw new Stopped();
  return value;
}

function onRunner<Value>(run: Run, call: Promise<Value>): Promise<Value> {
  work = call.catch(() => {});
  return during(run, call);
}

/** A launch that is cancelled still delivers what it printed. */
async function halt(): Promise<void> {
  const earlier = work;
  if (isLaunching.value) runner.call("cancel").catch(() => {});
  const timer = setTimeout(() => runner.stop(), PATIENCE_MS);
  await earlier;
  clearTimeout(timer);
}

/** Starts the runner, whose devices take a while to open. */
export async function openRunner(budget: number): Promise<void> {
  if (runnerBudget !== undefined && runnerBudget !== budget) runner.stop();
  runnerBudget = budget;
  runner.start();
  hasGpu.value = await runner.call("open", await wasm, budget);
}

const isAnimated = (plan: Plan) => takes(plan, "time", "frame", "mouse");

/** Gives the plan with what its buffers hold now. */
async function snapshot(plan: Plan): Promise<Plan> {
  const memories = plan.memories.map(async (memory) => ({
    ...memory,
    fill: await runner.call("read", memory.name),
  }));
  return { ...plan, memories: await Promise.all(memories) };
}

/** An animation goes on from what the last frame left. Anything else starts from fresh buffers each time. */
async function showFrame(run: Run, isFirst: boolean): Promise<void> {
  const { setup: own = setup.value, moment } = run;
  const { plan } = own;
  let checked: Plan | undefined = plan;
  if (!isFirst && isAnimated(plan)) {
    checked = !isPlaying.value || isCheckDue() ? await onRunner(run, snapshot(plan)) : undefined;
  } else if (!isFirst) {
    clearCheck();
    printed.value = "";
    await onRunner(run, runner.call("refill"));
  }
  isLaunching.value = true;
  const launching = runner.call("launch", plan.steps, moment).finally(() => {
    isLaunching.value = false;
  });
  const outcome = await onRunner(run, launching);
  const shown = await onRunner(run, makeFigure(own));
  batch(() => {
    result.value = { ...outcome, setup: own, moment };
    figure.value = shown;
    status.value = "done";
    outcomes.value++;
    if (checked) startCheck(checked, moment, sketch.value.checksRaces ?? false);
  });
  run.moment = { ...run.moment, frame: moment.frame + 1 };
}

async function prepare(run: Run): Promise<void> {
  await during(run, halt());
  printed.value = "";
  const { budget } = (await during(run, readySetup())).plan;
  await during(run, openRunner(budget));
  // Whether there is a GPU is known only now.
  run.setup = await during(run, readySetup());
  runningRevision.value = revision.value;
  if (!takes(run.setup.plan, "time", "frame")) isPlaying.value = false;
  await onRunner(run, runner.call("prepare", run.setup.plan));
}

async function loop(run: Run): Promise<void> {
  await prepare(run);
  await showFrame(run, true);
  for (let last = performance.now(); ; ) {
    if (isPlaying.value) {
      await during(run, new Promise(requestAnimationFrame));
      if (!isPlaying.value) continue;
      run.moment = { ...run.moment, time: timeAfter(run.moment, performance.now() - last) };
      run.wants.add("frame");
    } else if (run.wants.size === 0) {
      await during(run, new Promise<void>((resolve) => (run.wake = resolve)));
    }
    last = performance.now();
    const needsFrame = run.wants.has("frame");
    const needsFigure = run.wants.has("figure");
    run.wants.clear();
    if (needsFrame) await showFrame(run, false);
    else if (needsFigure && resultSetup.value)
      figure.value = await onRunner(run, makeFigure(resultSetup.value));
  }
}

/** No result outlasts a run that failed or was stopped. */
export function clearResult(): void {
  batch(() => {
    result.value = undefined;
    figure.value = undefined;
    isPlaying.value = false;
    clearCheck();
  });
}

function replaceRun(next: Run | undefined): void {
  current?.wake?.();
  current = next;
  runningRevision.value = undefined;
  clearCheck();
  clearComparison();
}

/** Runs from fresh buffers. The mouse stays where it was, unless `start` says where. */
export function run(start?: Sketch["start"]): void {
  const mouse = start?.mouse ?? current?.moment.mouse ?? [0.5, 0.5];
  const own: Run = { moment: { time: start?.time ?? 0, frame: 0, mouse }, wants: new Set() };
  batch(() => {
    replaceRun(own);
    status.value = "running";
    failure.value = undefined;
    printed.value = "";
  });
  loop(own).catch((error: Error) => {
    if (own !== current) return;
    batch(() => {
      replaceRun(undefined);
      clearResult();
      status.value = error instanceof Stopped ? "stopped" : "failed";
      failure.value = { message: error.message, revision: revision.value };
      outcomes.value++;
    });
  });
}

export function stop(): void {
  batch(() => {
    replaceRun(undefined);
    clearResult();
    status.value = "stopped";
  });
  stopCompiling();
  if (files.isBusy) files.stop();
  halt();
}

export function request(what: "frame" | "figure"): void {
  current?.wants.add(what);
  current?.wake?.();
}

export function setPlaying(plays: boolean): void {
  isPlaying.value = plays;
  if (!current && plays) run();
  current?.wake?.();
}

export function moveMouse(mouse: Moment["mouse"]): void {
  if (!current?.setup || !takes(current.setup.plan, "mouse")) return;
  current.moment = { ...current.moment, mouse };
  request("frame");
}

/** Makes an edit that changes only a value, which the running program can take without being built again. */
export function editValue(change: (sketch: Sketch) => Sketch): void {
  const wasCurrent = !isOutdated.value;
  edit(change);
  const next = setup.value;
  const keepsState = program.value?.kernels.some((kernel) => kernel.keepsState) && !isAnimated(next.plan);
  if (!current || !wasCurrent || keepsState || next.form.faults.size > 0) {
    run();
    return;
  }
  current.setup = next;
  runningRevision.value = revision.value;
  clearComparison();
  request("frame");
}
