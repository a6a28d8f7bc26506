import type * as wasm from "../wasm/webcl.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { answer, isCallback } from "./convert.js";
import { callSafely, fail } from "./exception.js";
import type { WebCLDevice } from "./platform.js";
import type { WebCLCommandQueue } from "./queue.js";
import { expect, Resource } from "./resource.js";

interface Command {
  queue: WebCLCommandQueue;
  type: number;
  handle: wasm.Event;
}

const STATUSES: Record<string, number | undefined> = CL;

function eventInfo(event: WebCLEvent) {
  const { queue, type, handle } = event.command;
  handle.start();
  const outcome = handle.outcome();
  return {
    [CL.EVENT_COMMAND_QUEUE]: queue,
    [CL.EVENT_CONTEXT]: queue.context,
    [CL.EVENT_COMMAND_TYPE]: type,
    [CL.EVENT_COMMAND_EXECUTION_STATUS]: outcome ? (STATUSES[outcome] ?? CL.OUT_OF_RESOURCES) : CL.SUBMITTED,
  };
}
type EventInfo = ReturnType<typeof eventInfo>;

/** The end of one command. Awaiting it waits for the command, and throws if that failed. */
export class WebCLEvent extends Resource implements PromiseLike<void> {
  /** @internal */
  static override readonly kind = { error: "INVALID_EVENT", noun: "event" } as const;
  #command?: Command;

  /** @internal Absent while the event is blank. */
  get context(): WebCLContext | undefined {
    return this.#command?.queue.context;
  }

  /** @internal */
  get command(): Command {
    return this.live().#command ?? fail("INVALID_EVENT", "the event has not been given to a command");
  }

  /** @internal */
  set command(command: Command) {
    this.#command = command;
    this.handle = command.handle;
    command.queue.context.family.add(this);
  }

  getInfo<Name extends keyof EventInfo>(name: Name): EventInfo[Name] {
    return answer(eventInfo(this), name);
  }

  /** The callback also comes if the command fails, but not once the event is released. */
  setCallback(status: typeof CL.COMPLETE, callback: (event: WebCLEvent) => void): void {
    const { handle } = this.command;
    if (!isCallback(callback)) throw new TypeError("setCallback needs a function");
    if (status !== CL.COMPLETE) fail("INVALID_VALUE", "a callback can only be set for COMPLETE");
    whenSettled([handle.wait()], () => this.released || callback(this));
  }

  // biome-ignore lint/suspicious/noThenProperty: events are meant to be awaited
  then<Done = void, Failed = never>(
    onDone?: (() => Done | PromiseLike<Done>) | null,
    onFailed?: ((reason: unknown) => Failed | PromiseLike<Failed>) | null,
  ): Promise<Done | Failed> {
    return this.command.handle.wait().then(onDone, onFailed);
  }
}

function whenSettled(waits: Promise<void>[], callback: () => void): void {
  Promise.allSettled(waits).then(() => callSafely(callback));
}

/** @internal Checks the events that something is to wait for. */
export function checkEvents(events: unknown[], context: WebCLContext | undefined): void {
  for (const event of events) {
    if (!(event instanceof WebCLEvent) || event.released || !event.context) {
      fail("INVALID_EVENT_WAIT_LIST", "only a command's event that is not released can be waited for");
    }
    const outcome = expect(event, WebCLEvent, context).command.handle.outcome();
    if (outcome && outcome !== "SUCCESS") {
      fail("EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", `an event in the list failed with ${outcome}`);
    }
  }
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

/** @internal The wait of `finish` and `waitForEvents`, which in WebCL 1.0 block unless given a callback. */
export function waitFor(
  device: WebCLDevice,
  call: string,
  callback: (() => void) | null | undefined,
  events: () => wasm.Event[],
): Promise<void> {
  // A caller that expects this call to block would go on to use an array that is not yet filled.
  const mustAwait = !isCallback(callback) && device.handle.isReading();
  const refuse = (what: string) =>
    fail(
      "INVALID_OPERATION",
      `${call}() cannot block for a read on WebGPU: await ${what}, or give ${call} a callback`,
    );
  if (mustAwait && device.strict) refuse("the read's event");
  const waits = events().map((event) => event.wait());
  const done = Promise.all(waits).then(() => {});
  if (mustAwait) return Watched.over(done, () => refuse("what it returns"));
  if (callback) {
    done.catch(() => {});
    whenSettled(waits, callback);
  }
  return device.unlessStrict(done);
}
