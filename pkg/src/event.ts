import type * as wasm from "../wasm/webcl.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { type Answer, answer, isCallback } from "./convert.js";
import { fail, WebCLException } from "./exception.js";
import type { Finding } from "./finding.js";
import type { WebCLCommandQueue } from "./queue.js";
import { Resource } from "./resource.js";
import { nextTask } from "./scheduler.js";

const STATUSES: Record<string, number | undefined> = CL;
/** After so many polls of one status in one task, a poll blocks. If it cannot, it throws in the end. */
const [POLLS_TO_BLOCK, POLLS_TO_THROW] = [100, 1_000_000];

/** @internal What the wasm module knows a command by. It outlives its event's release. */
export class Command {
  /** Zero until the module has taken it. */
  id = 0;
  isDone = false;
  error?: WebCLException;
  findings?: Finding[];
  /** In milliseconds: queued, submitted, started and ended. */
  times?: Float64Array;
  /** Runs as soon as it has succeeded, before anyone hears of that. */
  landing?: () => void;
  #stopped?: wasm.Stopped;
  #isKnown = false;
  #polls = 0;
  #waiters?: (() => void)[];

  constructor(
    readonly context: WebCLContext,
    readonly queue: WebCLCommandQueue | null,
    readonly type: number,
  ) {}

  settle(error?: unknown, stopped?: wasm.Stopped, findings?: unknown, times?: Float64Array): void {
    if (this.isDone) return;
    this.isDone = true;
    this.error = error as WebCLException | undefined;
    this.#stopped = stopped;
    this.findings = findings as Finding[] | undefined;
    this.times = times;
    try {
      if (!error) this.landing?.();
    } catch (cause) {
      this.error = new WebCLException("OUT_OF_RESOURCES", `could not deliver the data: ${cause}`);
    }
    if (this.error) this.queue?.noteFailure(this);
    const { notices, habits } = this.context.scheduler;
    for (const finding of this.findings ?? []) notices.push(() => habits.onFinding(finding));
    if (this.#waiters) notices.push(...this.#waiters);
  }

  /** Fails it ahead of its turn. */
  abandon(): void {
    this.settle(new WebCLException("WEBCL_CANCELLED", "the command was cancelled"));
    this.context.scheduler.wake();
  }

  /** A loop that polls would never let the device answer. */
  notePoll(): void {
    if (this.isDone) return;
    if (++this.#polls === 1) nextTask(() => (this.#polls = 0));
    if (this.#polls === POLLS_TO_BLOCK) this.context.scheduler.block([this.id]);
    if (this.#polls > POLLS_TO_THROW)
      fail("INVALID_OPERATION", "the event cannot complete while a loop polls it: await it");
  }

  /** Its failure, of which the user is hereby told. */
  report(): WebCLException | undefined {
    this.#stopped?.acknowledge();
    this.#isKnown = this.isDone;
    return this.error;
  }

  get isNews(): boolean {
    return !this.#isKnown && !this.#stopped?.isKnown();
  }

  /** Never rejects. */
  settled(): Promise<void> {
    return new Promise((resolve) => {
      this.#waiters ??= [];
      if (this.isDone) this.context.scheduler.notices.push(resolve);
      else this.#waiters.push(resolve);
      this.context.scheduler.wake();
    });
  }
}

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
  /** @internal Absent while the event is blank. */
  taken?: Command;

  /** @internal */
  get context(): WebCLContext | undefined {
    return this.taken?.context;
  }

  /** @internal There are too many events for their context to keep a list of. */
  override get released(): boolean {
    return super.released || this.context?.isAllReleased === true;
  }

  /** @internal */
  get command(): Command {
    return this.live().taken ?? fail("INVALID_EVENT", "the event has not been given to a command");
  }

  /** @internal */
  protected status(): number {
    this.command.notePoll();
    const { context, id, isDone } = this.command;
    const error = this.command.report();
    if (isDone) return error ? (STATUSES[error.name] ?? CL.OUT_OF_RESOURCES) : CL.COMPLETE;
    const progress = context.scheduler.handle.progress(id);
    return progress < 0 ? CL.QUEUED : progress > 0 && progress < 1 ? CL.RUNNING : CL.SUBMITTED;
  }

  getInfo<Name extends number>(name: Name): Answer<EventInfo, Name> {
    const { queue, context, type } = this.command;
    const event = this;
    const info: EventInfo = {
      [CL.EVENT_COMMAND_QUEUE]: queue,
      [CL.EVENT_CONTEXT]: context,
      [CL.EVENT_COMMAND_TYPE]: type,
      get [CL.EVENT_COMMAND_EXECUTION_STATUS]() {
        return event.status();
      },
    };
    return answer(info, name);
  }

  /** In nanoseconds, by the host's clock. */
  getProfilingInfo(name: number): number {
    const { times, error } = this.command;
    const names: number[] = [
      CL.PROFILING_COMMAND_QUEUED,
      CL.PROFILING_COMMAND_SUBMIT,
      CL.PROFILING_COMMAND_START,
      CL.PROFILING_COMMAND_END,
    ];
    if (!times || error) {
      fail(
        "PROFILING_INFO_NOT_AVAILABLE",
        "only a completed command of a queue with QUEUE_PROFILING_ENABLE has times",
      );
    }
    return Math.round(
      1e6 *
        (times[names.indexOf(name)] ?? fail("INVALID_VALUE", `${name} is no PROFILING_COMMAND_ constant`)),
    );
  }

  /** The callback also comes if the command fails, but not once the event is released. */
  setCallback(status: number, callback: (event: WebCLEvent) => void): void {
    const { command } = this;
    if (!isCallback(callback)) throw new TypeError("setCallback needs a function");
    if (status !== CL.COMPLETE) fail("INVALID_VALUE", "a callback can only be set for COMPLETE");
    command.settled().then(() => command.context.scheduler.callBack(() => this.released || callback(this)));
  }

  /** Fails a command that has not started, or a long launch after its present slice, with `WEBCL_CANCELLED`. */
  cancel(): void {
    const { context, id } = this.command;
    if (context.scheduler.handle.cancel(id)) this.command.abandon();
  }

  /** The share of a launch's work-groups that have gone to the device, from 0 to 1. */
  getProgress(): number {
    const { context, id } = this.command;
    return Math.max(context.scheduler.handle.progress(id), 0);
  }

  /** What the sanitizer found, once a launch has ended. */
  getFindings(): Finding[] {
    return [...(this.command.findings ?? [])];
  }

  // biome-ignore lint/suspicious/noThenProperty: events are meant to be awaited
  then<Done = void, Failed = never>(
    onDone?: (() => Done | PromiseLike<Done>) | null,
    onFailed?: ((reason: unknown) => Failed | PromiseLike<Failed>) | null,
  ): Promise<Done | Failed> {
    const { command } = this;
    return command
      .settled()
      .then(() => throwAny(command.report()))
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

/** @internal */
export function throwAny(error: Error | undefined): void {
  if (error) throw error;
}

/** An event that the host ends. */
export class WebCLUserEvent extends WebCLEvent {
  #status: number = CL.SUBMITTED;

  /** @internal */
  constructor(context: WebCLContext) {
    super();
    this.taken = new Command(context, null, CL.COMMAND_USER);
    this.taken.id = context.scheduler.handle.userEvent(this.taken);
    context.family.add(this);
  }

  /** Unless its status is set, fails it and the commands that wait for it. */
  override cancel(): void {
    const { command } = this;
    if (command.isDone) return;
    command.abandon();
    this.#status = CL.OUT_OF_RESOURCES;
    command.context.scheduler.handle.conclude(command.id, false);
  }

  /** Nothing could set its status afterwards, so this also cancels it. */
  override release(): void {
    if (!this.released) this.cancel();
    super.release();
  }

  /** @internal */
  protected override status(): number {
    return this.#status;
  }

  /** `COMPLETE`, or a negative number, which fails the commands that wait for the event. */
  setStatus(status: number): void {
    const { context, id, isDone } = this.command;
    if (!(status <= CL.COMPLETE)) fail("INVALID_VALUE", "the status must be COMPLETE or negative");
    if (isDone) fail("INVALID_OPERATION", "a user event's status can be set only once");
    this.#status = Math.trunc(status);
    context.scheduler.handle.conclude(id, this.#status === CL.COMPLETE);
    context.scheduler.wake();
  }
}
