// Runs a plan again out of sight: under the sanitizer, or on both devices to compare them.

import type { Finding } from "webcl-wgpu";
import type { Bytes, Moment, Plan } from "../plan/plan.js";
import { expose } from "../remote.js";
import { type Devices, openDevices } from "./devices.js";
import { type Difference, differenceOf } from "./difference.js";
import { initialBytes } from "./fill.js";
import { Session, type Timing } from "./session.js";

/** A time is the best of so many runs, or of fewer if they take this long together. */
const TIMED_RUNS = 5;
const TIMING_MS = 1500;
const CPU_CHECK_MS = 5000;

export interface Inspection {
  findings: Finding[];
  includesRaces: boolean;
}

export interface Comparison {
  /** The first row is for the whole plan. If it has several steps, one launch of each follows. */
  times: { title: string; gpu: Timing; cpu: Timing }[];
  differences: Difference[];
}

let gpuDevices: Promise<Devices> | undefined;
let cpuDevices: Promise<Devices> | undefined;

/** The GPU is opened only if it is needed. The budget of the first call holds for as long as the worker lives. */
function devicesFor(wasm: WebAssembly.Module, { device, budget }: Plan): Promise<Devices> {
  const options = { wasm, budget, blocking: false, onPrintf() {} };
  if (device === "gpu") gpuDevices ??= openDevices(options);
  else cpuDevices ??= openDevices({ ...options, gpu: null });
  return (device === "gpu" ? gpuDevices : cpuDevices) as Promise<Devices>;
}

async function withSession<Result>(
  wasm: WebAssembly.Module,
  plan: Plan,
  use: (session: Session) => Promise<Result>,
): Promise<Result> {
  const session = new Session(await devicesFor(wasm, plan), plan);
  try {
    return await use(session);
  } finally {
    session.close();
  }
}

async function bestOf(run: () => Promise<Timing>): Promise<Timing> {
  const start = performance.now();
  let best = await run();
  for (let runs = 1; runs < TIMED_RUNS && performance.now() - start < TIMING_MS; runs++) {
    const timing = await run();
    if (timing.milliseconds < best.milliseconds) best = timing;
  }
  return best;
}

function measure(
  wasm: WebAssembly.Module,
  plan: Plan,
  moment: Moment,
): Promise<{ results: Bytes[]; timings: Timing[] }> {
  return withSession(wasm, plan, async (session) => {
    await session.launch(moment);
    const results = await Promise.all(plan.memories.map(({ name }) => session.read(name)));
    const whole = await bestOf(() => {
      session.refill();
      return session.launch(moment);
    });
    const timings = [whole];
    for (const step of plan.steps.length > 1 ? plan.steps : []) {
      timings.push(await bestOf(() => session.launch(moment, [{ ...step, repeats: 1 }], 1)));
    }
    return { results, timings };
  });
}

function sanitize(
  wasm: WebAssembly.Module,
  plan: Plan,
  moment: Moment,
  limitMs?: number,
): Promise<Finding[]> {
  return withSession(wasm, { ...plan, options: `${plan.options} -cl-sanitize` }, async (session) => {
    const timer = limitMs && setTimeout(() => session.cancel(), limitMs);
    await session.launch(moment).finally(() => clearTimeout(timer));
    return [...session.findings.values()];
  });
}

const api = {
  /**
   * Only the CPU device finds races, so it is tried first. A plan for the GPU that takes too long there is checked
   * on the GPU, unless the user `needsRaces`.
   */
  async check(
    wasm: WebAssembly.Module,
    plan: Plan,
    moment: Moment,
    needsRaces: boolean,
  ): Promise<Inspection> {
    const hasChoice = plan.device === "gpu" && !needsRaces;
    try {
      const all = await sanitize(
        wasm,
        { ...plan, device: "cpu" },
        moment,
        hasChoice ? CPU_CHECK_MS : undefined,
      );
      const isWhole = ({ code }: Finding) => code !== "race-check-incomplete";
      return { findings: needsRaces ? all : all.filter(isWhole), includesRaces: all.every(isWhole) };
    } catch (error) {
      if (!hasChoice) throw error;
      return { findings: await sanitize(wasm, plan, moment), includesRaces: false };
    }
  },

  async compare(wasm: WebAssembly.Module, plan: Plan, moment: Moment): Promise<Comparison> {
    const gpu = await measure(wasm, { ...plan, device: "gpu" }, moment);
    const cpu = await measure(wasm, { ...plan, device: "cpu" }, moment);
    const titles = ["Whole run", ...plan.steps.map(({ kernel }, index) => `${index + 1}. ${kernel}, once`)];
    return {
      times: gpu.timings.map((timing, row) => ({
        title: titles[row] ?? "",
        gpu: timing,
        cpu: cpu.timings[row] as Timing,
      })),
      differences: plan.memories.map((memory, index) =>
        differenceOf(memory, gpu.results[index] as Bytes, cpu.results[index] as Bytes),
      ),
    };
  },

  /** Gives what each buffer starts with, for an export. */
  fill: ({ memories }: Plan): (Bytes | undefined)[] => memories.map(initialBytes),
};

export type Inspector = typeof api;
expose(api);
