// Polls the runtime from the host's event loop, and passes on what it has to tell.

import * as wasm from "../../wasm/webcl.js";
import { callSafely } from "../webcl/exception.js";
import type { Prompt } from "./prompt.js";
import { Turns } from "./turns.js";

/** These loops have commands under way. The others may become garbage. */
const busy = new Set<PollLoop>();

/** @internal The runtime calls this when a device has news. */
export function wakeAll(): void {
  for (const loop of busy) loop.wake();
}

/** @internal */
export class PollLoop {
  /** These calls of the user's wait until the module has returned, and what was printed has been delivered. */
  readonly notices: (() => void)[] = [];
  /** An app's own device is prompted from here, for as long as commands are under way. */
  prompt?: Prompt;
  #onIdle?: () => void;
  readonly #platform: wasm.Platform;
  readonly #onPrintf: (text: string) => void;
  readonly #turns = new Turns(() => {
    const next = this.#platform.poll();
    if (next === wasm.NextPoll.Soon) this.wake(true);
    if (next === wasm.NextPoll.Idle) {
      busy.delete(this);
      this.#onIdle?.();
      this.#onIdle = undefined;
    } else if (!this.#onIdle) {
      this.prompt?.(new Promise<void>((resolve) => (this.#onIdle = resolve)));
    }
    this.#deliver();
  });

  constructor(platform: wasm.Platform, onPrintf: (text: string) => void) {
    this.#platform = platform;
    this.#onPrintf = onPrintf;
  }

  /** Asks for a poll, which comes when the caller's code has run. */
  wake(yields = false): void {
    if (this.#turns.isDue) return;
    busy.add(this);
    this.#turns.request(yields);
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
