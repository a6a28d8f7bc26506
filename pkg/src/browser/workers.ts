// Shares the work-groups of the CPU device's dispatches with workers, through shared memory.
//
// The calling thread never needs a worker. It opens a dispatch, claims runs of groups like any other thread until
// none is left, and waits only for those that are being run. Workers that are late, or never start, just help less.

import { countCores, startThread, type Thread } from "./threads.js";

/** A kernel module's export. */
type Run = (scratch: number, first: number, count: number) => void;

/** The threads share these words. */
const FIELDS = {
  /** This changes whenever the workers should look at the other words. */
  signal: 0,
  /** So many messages have been sent to each worker. */
  posted: 1,
  /** This is the id of the open dispatch's module, or 0. */
  module: 2,
  /** So many workers may be using the open dispatch. */
  active: 3,
  failed: 4,
  /** So many runs have been claimed. */
  claimed: 5,
  groups: 6,
  groupsPerClaim: 7,
  threads: 8,
  /** Each thread's scratch address follows. */
  scratches: 9,
};

/** A message without a module says that the one with this id is no longer needed. */
interface Message {
  id: number;
  module?: WebAssembly.Module;
  memory?: WebAssembly.Memory;
  words: Int32Array;
  thread: number;
}

// The text of the next three functions is the workers' source, so they must use nothing else of this file.

function runClaims(at: typeof FIELDS, words: Int32Array, run: Run, thread: number): void {
  const groups = Atomics.load(words, at.groups) >>> 0;
  const each = Atomics.load(words, at.groupsPerClaim);
  for (;;) {
    const first = Atomics.add(words, at.claimed, 1) * each;
    if (first >= groups) return;
    run(Atomics.load(words, at.scratches + thread), first, Math.min(each, groups - first));
  }
}

/** Spins for some tens of microseconds first, since waking takes longer than many a dispatch. */
function awaitChange(words: Int32Array, field: number, value: number, maySleep: boolean): void {
  for (let spins = 0; Atomics.load(words, field) === value; spins++) {
    if (maySleep && spins > 10_000) Atomics.wait(words, field, value);
  }
}

function serve(
  port: { onmessage(event: { data: Message }): void },
  at: typeof FIELDS,
  claim: typeof runClaims,
  wait: typeof awaitChange,
): void {
  const runs = new Map<number, Run>();
  let received = 0;
  port.onmessage = ({ data: { id, module, memory, words, thread } }) => {
    received++;
    if (module && memory) {
      runs.set(id, new WebAssembly.Instance(module, { host: { memory, note: Number } }).exports.run as Run);
    } else {
      runs.delete(id);
    }
    for (;;) {
      const signal = Atomics.load(words, at.signal);
      if (Atomics.load(words, at.posted) !== received) return;
      // A dispatch that is seen to be open from here on does not end without this thread.
      Atomics.add(words, at.active, 1);
      try {
        const run = runs.get(Atomics.load(words, at.module));
        if (run && thread < Atomics.load(words, at.threads)) claim(at, words, run, thread);
      } catch {
        Atomics.store(words, at.failed, 1);
      }
      Atomics.sub(words, at.active, 1);
      Atomics.notify(words, at.active);
      wait(words, at.signal, signal, true);
    }
  };
}

/** A page's own thread may not sleep. */
function canSleep(words: Int32Array): boolean {
  try {
    Atomics.wait(words, FIELDS.signal, 1, 0);
    return true;
  } catch {
    return false;
  }
}

/** @internal The threads of one CPU device. `crate/runtime/src/backend/cpu/web.rs` calls its methods. */
export class Workers {
  /** This counts the calling thread too. */
  readonly count: number;
  readonly #words: Int32Array;
  readonly #maySleep: boolean;
  /** They start with the first dispatch that can use them. */
  #threads?: Thread[];
  readonly #ids = new Map<WebAssembly.Module, number>();
  #lastId = 0;

  /** Gives one thread for each core, up to `most`, unless there is only one or memory cannot be shared. */
  static create(most: number): Workers | undefined {
    if (typeof SharedArrayBuffer !== "function" || globalThis.crossOriginIsolated === false) return undefined;
    const count = Math.min(most, countCores());
    return count > 1 ? new Workers(count) : undefined;
  }

  private constructor(count: number) {
    this.count = count;
    this.#words = new Int32Array(new SharedArrayBuffer(4 * (FIELDS.scratches + count)));
    this.#maySleep = canSleep(this.#words);
  }

  /** Runs all the groups, with a thread for each of `scratches`. `own` is this thread's instance of `module`. */
  run(
    module: WebAssembly.Module,
    memory: WebAssembly.Memory,
    own: Run,
    scratches: Uint32Array,
    groups: number,
    groupsPerClaim: number,
  ): void {
    const words = this.#words;
    words.set(scratches, FIELDS.scratches);
    words[FIELDS.threads] = scratches.length;
    words[FIELDS.groups] = groups;
    words[FIELDS.groupsPerClaim] = groupsPerClaim;
    words[FIELDS.claimed] = 0;
    Atomics.store(words, FIELDS.module, this.#ids.get(module) ?? this.#send(module, memory));
    this.#signal();
    try {
      runClaims(FIELDS, words, own, 0);
    } finally {
      this.#close();
    }
    if (Atomics.exchange(words, FIELDS.failed, 0)) throw new Error("a worker's share of the launch trapped");
  }

  forget(module: WebAssembly.Module): void {
    const id = this.#ids.get(module);
    if (id === undefined) return;
    this.#ids.delete(module);
    this.#post({ id });
  }

  terminate(): void {
    for (const thread of this.#threads?.splice(0) ?? []) thread.terminate();
  }

  #close(): void {
    Atomics.store(this.#words, FIELDS.module, 0);
    for (;;) {
      const active = Atomics.load(this.#words, FIELDS.active);
      if (active === 0) return;
      awaitChange(this.#words, FIELDS.active, active, this.#maySleep);
    }
  }

  #send(module: WebAssembly.Module, memory: WebAssembly.Memory): number {
    const id = ++this.#lastId;
    this.#ids.set(module, id);
    this.#post({ id, module, memory });
    return id;
  }

  #post(message: Pick<Message, "id" | "module" | "memory">): void {
    const start = () => startThread(serve, [JSON.stringify(FIELDS), `${runClaims}`, `${awaitChange}`]) ?? [];
    this.#threads ??= Array.from({ length: this.count - 1 }, start).flat();
    Atomics.add(this.#words, FIELDS.posted, 1);
    for (const [at, thread] of this.#threads.entries()) {
      thread.postMessage({ ...message, words: this.#words, thread: at + 1 });
    }
    this.#signal();
  }

  #signal(): void {
    Atomics.add(this.#words, FIELDS.signal, 1);
    Atomics.notify(this.#words, FIELDS.signal);
  }
}
