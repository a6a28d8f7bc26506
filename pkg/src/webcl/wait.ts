// Wait lists, and the calls that block unless they are given a callback.

import { Obstacle } from "../../wasm/webcl.js";
import type { WebCLContext } from "./context.js";
import { toList } from "./convert.js";
import { WebCLEvent, WebCLUserEvent } from "./event.js";
import { fail } from "./exception.js";
import type { WebCLPlatform } from "./platform.js";

/** @internal Applies WebCL's own rules for a wait list. The events must be of `context`, or else of one context. */
export function checkEvents(
  list: ArrayLike<unknown>,
  context: WebCLContext | undefined,
  blocks: boolean,
): WebCLEvent[] {
  const events = toList(list, "the wait list").map((event) => {
    if (!(event instanceof WebCLEvent) || event.released || !event.context) {
      fail(
        "INVALID_EVENT_WAIT_LIST",
        "only a user event or a command's event, not released, can be waited for",
      );
    }
    context ??= event.context;
    // The wasm module forgets an event once it has completed, and so could not check this for all of them.
    if (event.context !== context) fail("INVALID_CONTEXT", "the event belongs to another context");
    return event;
  });
  const strict = context?.platform.strict;
  for (const event of events) {
    if (event.hasFailed && strict)
      fail("EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", "an event in the list failed");
    if (blocks && event instanceof WebCLUserEvent && (strict || !event.isComplete)) {
      fail("INVALID_EVENT_WAIT_LIST", "a call that blocks cannot wait for a user event");
    }
  }
  return events;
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

/** @internal Waits for `finish` and `waitForEvents`. `report` throws what they then do. */
export function waitFor(
  platform: WebCLPlatform,
  call: string,
  events: WebCLEvent[],
  callback: (() => void) | null | undefined,
  report: () => void,
): Promise<void> {
  const completion = () => Promise.all(events.map((event) => event.completion()));
  if (callback) {
    return platform.unlessStrict(completion().then(() => platform.callBack(callback)));
  }
  const ids = events.map(({ id }) => id);
  const obstacle = platform.loop.block(ids);
  if (obstacle === Obstacle.None) {
    report();
    return platform.unlessStrict(Promise.resolve());
  }
  // A caller that expects this call to block would go on to use an array that is not yet filled.
  const mustAwait = ids.some((id) => platform.handle.awaits_read(id));
  const why = obstacle === Obstacle.UserEvent ? "behind a user event" : "for a read on WebGPU here";
  const refuse = (what: string) =>
    fail("INVALID_OPERATION", `${call}() cannot block ${why}: await ${what}, or give ${call} a callback`);
  if (platform.strict) return (mustAwait ? refuse("the read's event") : undefined) as never;
  const done = completion().then(report);
  return mustAwait ? Watched.over(done, () => refuse("what it returns")) : done;
}
