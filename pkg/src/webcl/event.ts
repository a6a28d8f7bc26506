import type * as wasm from "../../wasm/webcl.js";
import { nextTask } from "../browser/turns.js";
import type { Finding } from "../types.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { isCallback } from "./convert.js";
import { callSafely, fail } from "./exception.js";
import type { WebCLPlatform } from "./platform.js";
import { type Answer, answer, NO_OTHERS } from "./query.js";
import type { WebCLCommandQueue } from "./queue.js";
import { Resource } from "./resource.js";

/** After so many polls of one status in one task, a poll blocks. If it cannot, it throws in the end. */
const POLLS_TO_BLOCK = 100;
const POLLS_TO_THROW = 1_000_000;

interface EventInfo {
  [CL.EVENT_COMMAND_QUEUE]: WebCLCommandQueue | null;
  [CL.EVENT_CONTEXT]: WebCLContext;
  [CL.EVENT_COMMAND_TYPE]: number;
  [CL.EVENT_COMMAND_EXECUTION_STATUS]: number;
}

/** The end of one command. Awaiting it waits for the command, and throws if that failed. */
export class WebCLEvent extends Resource implements PromiseLike<void> {
  /** @internal */
  static override readonly kind = { error: "INVALID_EVENT", noun: "event" } as const;
  /** @internal A blank event has no context. */
  context?: WebCLContext;
  /** @internal The wasm module knows the event by this number. */
  id = 0;
  /** @internal */
  isComplete = false;
  /** @internal */
  hasFailed = false;
  /** @internal This keeps the id valid for as long as the event lives. */
  outcome?: wasm.Outcome;
  #queue: WebCLCommandQueue | null = null;
  #type = 0;
  #polls = 0;
  #waiters?: (() => void)[];

  /** @internal Gives a blank event to a command. */
  assign(context: WebCLContext, queue: WebCLCommandQueue | null, type: number, id: number): this {
    this.context = context;
    this.#queue = queue;
    this.#type = type;
    this.id = id;
    return this;
  }

  /** @internal The wasm module calls this, perhaps before `assign`. */
  complete(outcome: wasm.Outcome | undefined, hasFailed: boolean): void {
    this.isComplete = true;
    this.hasFailed = hasFailed;
    this.outcome = outcome;
    const platform = this.context?.platform;
    if (outcome) {
      platform?.loop.notices.push(() => {
        for (const finding of platform.handle.findings(this.id))
          callSafely(() => platform.onFinding(finding));
      });
    }
    for (const waiter of this.#waiters ?? []) platform?.loop.notices.push(waiter);
  }

  /** @internal There are too many events for their context to keep a list of. */
  override get released(): boolean {
    return super.released || this.context?.isAllReleased === true;
  }

  /** @internal Checks that the event is neither released nor blank. */
  protected get platform(): WebCLPlatform {
    return this.#assignedContext().platform;
  }

  #assignedContext(): WebCLContext {
    return this.live().context ?? fail("INVALID_EVENT", "the event has not been given to a command");
  }

  /** @internal Gives a promise that never rejects. */
  completion(): Promise<void> {
    const loop = this.context?.platform.loop;
    return new Promise((resolve) => {
      this.#waiters ??= [];
      (this.isComplete ? loop?.notices : this.#waiters)?.push(resolve);
      loop?.wake();
    });
  }

  /** A loop that polls would never let the device answer, so a poll may block. */
  #status(): number {
    const { handle, loop } = this.platform;
    if (!this.isComplete && this.#queue) {
      if (++this.#polls === 1) nextTask(() => (this.#polls = 0));
      if (this.#polls === POLLS_TO_BLOCK) loop.block([this.id]);
      if (this.#polls > POLLS_TO_THROW)
        fail("INVALID_OPERATION", "the event cannot complete while a loop polls it: await it");
    }
    return handle.status(this.id);
  }

  getInfo<Name extends number>(name: Name): Answer<Name, EventInfo> {
    const context = this.#assignedContext();
    const info: EventInfo = {
      [CL.EVENT_COMMAND_QUEUE]: this.#queue,
      [CL.EVENT_CONTEXT]: context,
      [CL.EVENT_COMMAND_TYPE]: this.#type,
      [CL.EVENT_COMMAND_EXECUTION_STATUS]:
        Number(name) === CL.EVENT_COMMAND_EXECUTION_STATUS ? this.#status() : 0,
    };
    return answer(name, info, NO_OTHERS);
  }

  /** Gives nanoseconds. A launch lasts as long as the GPU's timestamps say, where there are any. */
  getProfilingInfo(name: number): number {
    return this.platform.handle.query_profiling(this.id, name);
  }

  /** The callback also comes if the command fails, but not once the event is released. */
  setCallback(status: number, callback: (event: WebCLEvent) => void): void {
    const { platform } = this;
    if (!isCallback(callback)) throw new TypeError("setCallback needs a function");
    if (status !== CL.COMPLETE) fail("INVALID_VALUE", "a callback can only be set for COMPLETE");
    this.completion().then(() => platform.callBack(() => this.released || callback(this)));
  }

  /**
   * Fails with `WEBCL_CANCELLED` a command that has not started, a long launch after its present slice, or a user
   * event that has no status.
   */
  cancel(): void {
    const { handle, loop } = this.platform;
    handle.cancel(this.id);
    loop.wake();
  }

  /** Gives the share of a launch's work-groups that have gone to the device, from 0 to 1. */
  getProgress(): number {
    return this.platform.handle.progress(this.id);
  }

  /** Gives what the sanitizer found, once a launch has ended. */
  getFindings(): Finding[] {
    return this.platform.handle.findings(this.id);
  }

  // biome-ignore lint/suspicious/noThenProperty: events are meant to be awaited
  then<Done = void, Failed = never>(
    onDone?: (() => Done | PromiseLike<Done>) | null,
    onFailed?: ((reason: unknown) => Failed | PromiseLike<Failed>) | null,
  ): Promise<Done | Failed> {
    const { handle } = this.platform;
    return this.completion()
      .then(() => handle.check(this.id))
      .then(onDone, onFailed);
  }

  catch<Failed = never>(
    onFailed?: ((reason: unknown) => Failed | PromiseLike<Failed>) | null,
  ): Promise<Failed | undefined> {
    return this.then<undefined, Failed>(null, onFailed);
  }

  finally(onSettled?: (() => void) | null): Promise<void> {
    return this.then().finally(onSettled);
  }
}

/** An event that the host ends. */
export class WebCLUserEvent extends WebCLEvent {
  /** @internal */
  constructor(context: WebCLContext) {
    super();
    this.assign(context, null, CL.COMMAND_USER, context.own.user_event(this));
    context.family.add(this);
  }

  /** Nothing could set its status afterwards, so this also cancels it. */
  override release(): void {
    if (!this.released) this.cancel();
    super.release();
  }

  /** Takes `COMPLETE`, or a negative number, which fails the commands that wait for the event. */
  setStatus(status: number): void {
    const { handle, loop } = this.platform;
    handle.set_status(this.id, status);
    loop.wake();
  }
}
