// Runs the kernels whose results are shown, away from the page, so that nothing they do can freeze it.

import type { Diagnostic } from "webcl-wgpu";
import type { Bytes, Launch, Moment, Plan } from "../plan/plan.js";
import { expose, sendText } from "../remote.js";
import type { View } from "../sketch/sketch.js";
import { type Devices, openDevices } from "./devices.js";
import { MAX_PRINTED } from "./printed.js";
import { type Series, toSeries } from "./series.js";
import { Session, type Timing } from "./session.js";

const PRINT_INTERVAL_MS = 100;

let devices: Promise<Devices> | undefined;
let session: Session;
let printed = "";

function sendPrinted(): void {
  if (printed) sendText(printed);
  printed = "";
}

/** Text goes to the page as a launch runs, but not so often as to flood it. */
function onPrintf(text: string): void {
  if (!printed) setTimeout(sendPrinted, PRINT_INTERVAL_MS);
  printed = (printed + text.slice(-MAX_PRINTED - 1)).slice(-MAX_PRINTED - 1);
}

const api = {
  /** Tells whether there is a GPU. The budget of the first call holds for as long as the worker lives. */
  async open(wasm: WebAssembly.Module, budget: number): Promise<boolean> {
    devices ??= openDevices({ wasm, budget, onPrintf });
    return (await devices).gpu !== undefined;
  },

  /** Builds the program and fills the buffers. */
  async prepare(plan: Plan): Promise<void> {
    const opened = (await devices) as Devices;
    session?.close();
    session = new Session(opened, plan);
  },

  async launch(steps: Launch[], moment: Moment): Promise<{ timing: Timing; diagnostics: Diagnostic[] }> {
    const own = session;
    try {
      return { timing: await own.launch(moment, steps), diagnostics: own.diagnostics };
    } finally {
      sendPrinted();
    }
  },

  cancel: (): void => session?.cancel(),
  refill: (): void => session.refill(),
  read: (name: string, first?: number, count?: number): Promise<Bytes> => session.read(name, first, count),
  draw: async (name: string, view: View): Promise<{ bitmap: ImageBitmap }> => ({
    bitmap: await session.draw(name, view),
  }),
  plot: async (name: string): Promise<Series> => toSeries(session.memory(name), await session.read(name)),
};

export type Runner = typeof api;
expose(api);
