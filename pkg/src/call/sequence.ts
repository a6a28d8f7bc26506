// Gives calls to their launchers in the order in which they were made.

import type { Call, DeviceObjects } from "./arguments.js";
import { expectFill, fillersOf } from "./fills.js";
import type { HostArray } from "./host.js";

/** @internal Runs the calls of one kernel. */
export interface Launcher extends DeviceObjects {
  /** Gives something to wait for if the call cannot be launched yet. It must then be asked again. */
  prepare?(call: Call): Promise<unknown> | undefined;
  /** Takes the arrays' inputs before it returns, and fills the outputs before it resolves. */
  launch(call: Call): Promise<void>;
  warmUp(call: Call): Promise<void>;
}

/** @internal */
export async function whenPrepared<T>(launcher: Launcher, call: Call, action: () => Promise<T>): Promise<T> {
  for (let obstacle = launcher.prepare?.(call); obstacle; obstacle = launcher.prepare?.(call)) await obstacle;
  return action();
}

/** Takes an array's contents now or, if calls have yet to fill it, before whoever awaits the last of them goes on. */
function take(array: HostArray): Promise<void>[] {
  const fillers = fillersOf(array);
  let left = fillers.length;
  if (left === 0) array.keep();
  return fillers.map((filler) =>
    filler.then(() => {
      if (--left === 0) array.retake();
    }),
  );
}

function ignore(): void {}

/** @internal */
export class Sequence {
  /** This resolves when the last call that had to wait has been launched or has failed. */
  #backlog?: Promise<void>;

  run(launcher: Launcher, call: Call): Promise<void> {
    const { arrays } = call;
    let done: Promise<void>;
    try {
      done = this.#mustWait(launcher, call) ? this.#defer(launcher, call) : launcher.launch(call);
    } catch (error) {
      done = Promise.reject(error);
    }
    if (arrays.length === 0) return done;
    for (const array of arrays) if (array.isOutput) expectFill(array, done);
    // `done` has handlers now, so only another promise can tell the host of a failure that nobody awaits.
    return done.then();
  }

  /** Runs `action` once the calls so far have been launched. */
  afterAll(action: () => void): void {
    if (this.#backlog) this.#backlog.then(action);
    else action();
  }

  /** A preparation that fails here is asked for again in the call's turn, which reports it. */
  #mustWait(launcher: Launcher, call: Call): boolean {
    if (this.#backlog || call.arrays.some((array) => fillersOf(array).length > 0)) return true;
    return launcher.prepare?.(call)?.catch(ignore) !== undefined;
  }

  #defer(launcher: Launcher, call: Call): Promise<void> {
    const taken = Promise.all(call.arrays.flatMap(take));
    taken.catch(ignore);
    let release = ignore;
    const earlier = this.#backlog;
    const backlog = new Promise<void>((resolve) => {
      release = () => {
        if (this.#backlog === backlog) this.#backlog = undefined;
        resolve();
      };
    });
    this.#backlog = backlog;
    const launch = () => {
      const done = launcher.launch(call);
      release();
      return done;
    };
    return Promise.resolve(earlier)
      .then(() => taken)
      .then(() => whenPrepared(launcher, call, launch))
      .finally(release);
  }
}
