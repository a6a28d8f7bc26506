// Wait lists, and the calls that block unless they are given a callback.

import { Obstacle } from "../wasm/webcl.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { toList } from "./convert.js";
import { type Command, throwAny, WebCLEvent } from "./event.js";
import { fail, type WebCLException } from "./exception.js";
import { expect } from "./resource.js";
import type { Scheduler } from "./scheduler.js";

/** @internal The commands of a wait list, which must be of one context. */
export function checkEvents(
  events: ArrayLike<unknown>,
  context: WebCLContext | undefined,
  blocks: boolean,
): Command[] {
  const commands = toList(events, "the wait list").map((event) => {
    if (!(event instanceof WebCLEvent) || event.released || !event.context) {
      fail(
        "INVALID_EVENT_WAIT_LIST",
        "only a user event or a command's event, not released, can be waited for",
      );
    }
    context ??= event.context;
    return expect(event, WebCLEvent, context).command;
  });
  for (const { context, type, isDone, error } of commands) {
    if (error && (blocks || context.scheduler.strict))
      fail("EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", `an event in the list failed: ${error.message}`);
    if (blocks && type === CL.COMMAND_USER && (context.scheduler.strict || !isDone)) {
      fail("INVALID_EVENT_WAIT_LIST", "a call that blocks cannot wait for a user event");
    }
  }
  return commands;
}

/** A promise that knows whether it is awaited: `await` calls a subclass's `then`, but not a plain promise's. */
class Watched<T> extends Promise<T> {
  static override readonly [Symbol.species] = Promise;
  #awaited = false;

  /** Follows `done`. Calls `onIgnored` in a later task, if nothing has waited by then. */
  static over<T>(done: Promise<T>, onIgnored: () => void): Watched<T> {
    const watched = new Watched<T>((resolve) => resolve(done));
    setTimeout(() => watched.#awaited || onIgnored());
    return watched;
  }

  // biome-ignore lint/suspicious/noThenProperty: it is a promise
  override then<Done = T, Failed = never>(
    onDone?: ((value: T) => Done | PromiseLike<Done>) | null,
    onFailed?: ((reason: unknown) => Failed | PromiseLike<Failed>) | null,
  ): Promise<Done | Failed> {
    this.#awaited = true;
    return super.then(onDone, onFailed);
  }
}

/** @internal The wait of `finish` and `waitForEvents`. `failure` gives what they then throw. */
export function waitFor(
  scheduler: Scheduler,
  call: string,
  commands: Command[],
  callback: (() => void) | null | undefined,
  failure: () => WebCLException | undefined,
): Promise<void> {
  const settled = () => Promise.all(commands.map((command) => command.settled()));
  if (callback) {
    return scheduler.unlessStrict(settled().then(() => scheduler.callBack(callback)));
  }
  const ids = commands.filter(({ isDone }) => !isDone).map(({ id }) => id);
  const obstacle = scheduler.block(ids);
  if (obstacle === Obstacle.None) {
    throwAny(failure());
    return scheduler.unlessStrict(Promise.resolve());
  }
  // A caller that expects this call to block would go on to use an array that is not yet filled.
  const mustAwait = scheduler.handle.isReading(Uint32Array.from(ids));
  const why = obstacle === Obstacle.UserEvent ? "behind a user event" : "for a read on WebGPU here";
  const refuse = (what: string) =>
    fail("INVALID_OPERATION", `${call}() cannot block ${why}: await ${what}, or give ${call} a callback`);
  if (scheduler.strict) return (mustAwait ? refuse("the read's event") : undefined) as never;
  const done = settled().then(() => throwAny(failure()));
  return mustAwait ? Watched.over(done, () => refuse("what it returns")) : done;
}
