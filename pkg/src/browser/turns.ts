// Runs a function from the event loop when asked to, without keeping the host from its own tasks.

/** After so many milliseconds, turns that follow one another let the host's own tasks run. */
const STREAK_MS = 16;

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
export class Turns {
  /** A turn has been asked for, and has yet to start. */
  isDue = false;
  readonly #take: () => void;
  /** The present task first asked for a turn at this time. */
  #since?: number;

  constructor(take: () => void) {
    this.#take = take;
  }

  /** Tells how long ago the present task first called this. */
  taskMilliseconds(): number {
    if (this.#since === undefined) {
      this.#since = performance.now();
      nextTask(() => (this.#since = undefined));
    }
    return performance.now() - this.#since;
  }

  /** Tells whether the host's own tasks have waited long enough. */
  shouldYield(): boolean {
    return this.taskMilliseconds() > STREAK_MS;
  }

  /** Asks for a turn, which comes when the caller's code has run or, if it `yields`, in a later task. */
  request(yields: boolean): void {
    if (this.isDue) return;
    this.isDue = true;
    const schedule = this.shouldYield() || yields ? nextTask : queueMicrotask;
    schedule(() => {
      this.isDue = false;
      this.#take();
    });
  }
}
