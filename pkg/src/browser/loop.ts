// Polls the runtime from the host's event loop, and passes on what it has to tell.

import * as wasm from "../../wasm/webcl.js";
import { callSafely } from "../webcl/exception.js";

/** After so many milliseconds, polls that follow one another let the host's own tasks run. */
const STREAK_MS = 16;

/** These loops have commands under way. The others may become garbage. */
const busy = new Set<PollLoop>();

/** @internal The runtime calls this when a device has news. */
export function wakeAll(): void {
  for (const loop of busy) loop.wake();
}

/** @internal Runs `task` in a task of its own, without the delays that browsers put on timers. */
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

/** @internal */
export class PollLoop {
  /** These calls of the user's wait until the module has returned, and what was printed has been delivered. */
  readonly notices: (() => void)[] = [];
  readonly #platform: wasm.Platform;
  readonly #onPrintf: (text: string) => void;
  #isDue = false;
  /** The present task first asked for a poll at this time. */
  #since?: number;

  constructor(platform: wasm.Platform, onPrintf: (text: string) => void) {
    this.#platform = platform;
    this.#onPrintf = onPrintf;
  }

  /** Asks for a poll, which comes when the caller's code has run. */
  wake(yields = false): void {
    if (this.#isDue) return;
    this.#isDue = true;
    busy.add(this);
    if (this.#since === undefined) {
      this.#since = performance.now();
      nextTask(() => (this.#since = undefined));
    }
    const schedule = yields || performance.now() - this.#since > STREAK_MS ? nextTask : queueMicrotask;
    schedule(() => {
      this.#isDue = false;
      const next = this.#platform.poll();
      if (next === wasm.NextPoll.Soon) this.wake(true);
      if (next === wasm.NextPoll.Idle) busy.delete(this);
      this.#deliver();
    });
  }

  /** Blocks until these events are complete, unless there is an obstacle. */
  block(ids: number[]): wasm.Obstacle {
    const obstacle = this.#platform.block(Uint32Array.from(ids));
    this.wake();
    this.#deliver();
    return obstacle;
  }

  #deliver(): void {
    const text = this.#platform.take_output();
    if (text) callSafely(() => this.#onPrintf(text));
    for (const notice of this.notices.splice(0)) callSafely(notice);
  }
}
