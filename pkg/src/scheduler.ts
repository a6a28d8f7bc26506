// Gives the wasm module's schedule its turns, and passes on what they bring.

import * as wasm from "../wasm/webcl.js";
import type { WebCLDevice } from "./device.js";
import { callSafely, fail } from "./exception.js";
import type { Finding } from "./finding.js";

/** @internal */
export interface Habits {
  strict: boolean;
  onPrintf(text: string): void;
  onFinding(finding: Finding): void;
}

/** The milliseconds after which turns that follow one another let the host's own tasks run. */
const STREAK = 16;

/** Those with commands under way. The others may become garbage. */
const busy = new Set<Scheduler>();

/** @internal A device has news. */
export function wakeAll(): void {
  for (const scheduler of busy) scheduler.wake();
}

/** @internal In a task of its own, without the delays that browsers put on timers. */
export function nextTask(task: () => void): void {
  const { setImmediate } = globalThis as { setImmediate?: (task: () => void) => void };
  if (setImmediate) {
    setImmediate(task);
    return;
  }
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    task();
  };
  port2.postMessage(null);
}

/** @internal What the objects of one `webcl` share. */
export class Scheduler {
  readonly handle = new wasm.Schedule();
  readonly devices: WebCLDevice[] = [];
  readonly habits: Habits;
  readonly strict: boolean;
  /** Calls of the user's that wait until the module is out of its own. */
  readonly notices: (() => void)[] = [];
  #isDue = false;
  #inCallback = false;
  /** When this task first asked for a turn. */
  #since?: number;

  constructor(habits: Habits) {
    this.habits = habits;
    this.strict = habits.strict;
  }

  /** Asks for a turn, which comes when the caller's code has run. */
  wake(yields = false): void {
    if (this.#isDue) return;
    this.#isDue = true;
    busy.add(this);
    if (this.#since === undefined) {
      this.#since = performance.now();
      nextTask(() => (this.#since = undefined));
    }
    const schedule = yields || performance.now() - this.#since > STREAK ? nextTask : queueMicrotask;
    schedule(() => {
      this.#isDue = false;
      const next = this.handle.turn();
      if (next === wasm.Next.Again) this.wake(true);
      if (next === wasm.Next.Rest) busy.delete(this);
      this.#deliver();
    });
  }

  /** Finishes these commands, unless there is an obstacle. */
  block(ids: number[]): wasm.Obstacle {
    const obstacle = this.handle.block(Uint32Array.from(ids));
    this.wake();
    this.#deliver();
    return obstacle;
  }

  /** Runs one of WebCL's callbacks, in a later task. */
  callBack(callback: () => void): void {
    nextTask(() => {
      this.#inCallback = true;
      callSafely(callback);
      this.#inCallback = false;
    });
  }

  /** For the calls that WebCL 1.0 keeps out of callbacks. */
  refuseInCallback(call: string): void {
    if (this.strict && this.#inCallback) fail("INVALID_OPERATION", `${call} is not allowed in a callback`);
  }

  /** What a call gives for the caller to await. WebCL 1.0's calls return nothing. */
  unlessStrict<T>(awaitable: T): T {
    return (this.strict ? undefined : awaitable) as T;
  }

  #deliver(): void {
    for (const device of this.devices) {
      const text = device.handle.takeOutput();
      if (text) callSafely(() => this.habits.onPrintf(text));
    }
    for (const notice of this.notices.splice(0)) callSafely(notice);
  }
}
