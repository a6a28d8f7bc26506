// The compiler's thread: a worker with an instance of the wasm module of its own. `crate/web/src/thread.rs` has both
// ends of what it carries.

import { startThread, type Thread } from "./threads.js";
import { Turns } from "./turns.js";

/** A worker that has had nothing to do for so long ends, which frees its memory. */
const IDLE_MS = 5000;
/** A host whose task has run for so long is not about to let a reply in. */
const STARVED_MS = 200;

interface Exports {
  memory: WebAssembly.Memory;
  size_mailbox(size: number): number;
  serve_request(): number;
}

interface Port {
  onmessage(event: { data: { module: WebAssembly.Module; request: Uint8Array } }): void;
  postMessage(reply: Uint8Array | null, transfer?: Transferable[]): void;
}

/** The text of this function is the worker's source, so it must use nothing else of this file. */
function serve(port: Port): void {
  let wasm: Exports | undefined;
  port.onmessage = ({ data: { module, request } }) => {
    try {
      const imports: Record<string, Record<string, () => never>> = {};
      for (const { module: from, name } of wasm ? [] : WebAssembly.Module.imports(module)) {
        imports[from] ??= {};
        imports[from][name] = () => {
          throw new Error(name);
        };
      }
      wasm ??= new WebAssembly.Instance(module, imports).exports as unknown as Exports;
      const { memory, size_mailbox, serve_request } = wasm;
      const mailbox = (size: number) => {
        const address = size_mailbox(size) >>> 0;
        return new Uint8Array(memory.buffer, address, size);
      };
      mailbox(request.length).set(request);
      const reply = mailbox(serve_request()).slice();
      port.postMessage(reply, [reply.buffer]);
    } catch {
      // A worker's stack is smaller than a page's, so the caller may yet succeed.
      wasm = undefined;
      port.postMessage(null);
    }
  };
}

/** @internal */
export class CompilerWorker {
  #thread?: Thread;
  /** Workers are forbidden here, as by a content security policy. */
  #isForbidden = false;
  /** These take the replies, oldest first. */
  readonly #waiting: ((reply: Uint8Array | null) => void)[] = [];
  #idleTimer?: ReturnType<typeof setTimeout>;
  readonly #turns = new Turns(() => {});

  /** Rejects, in a later task, if the caller must do the work itself. */
  send(
    module: WebAssembly.Module,
    memory: WebAssembly.Memory,
    address: number,
    size: number,
  ): Promise<Uint8Array> {
    const request = new Uint8Array(memory.buffer, address >>> 0, size).slice();
    return new Promise((resolve, reject) => {
      this.#waiting.push((reply) => (reply ? resolve(reply) : setTimeout(reject)));
      try {
        const thread = this.#start();
        thread.postMessage({ module, request }, [request.buffer]);
        thread.ref?.();
        clearTimeout(this.#idleTimer);
      } catch {
        this.#forbid();
      }
    });
  }

  isStarved(): boolean {
    return this.#turns.taskMilliseconds() > STARVED_MS;
  }

  #start(): Thread {
    if (!this.#isForbidden)
      this.#thread ??= startThread(
        serve,
        [],
        (reply) => this.#take(reply),
        () => this.#forbid(),
      );
    if (!this.#thread) throw new Error("there are no workers here");
    return this.#thread;
  }

  #take(reply: Uint8Array | null): void {
    this.#waiting.shift()?.(reply);
    if (this.#waiting.length > 0) return;
    this.#thread?.unref?.();
    this.#idleTimer = setTimeout(() => this.#stop(), IDLE_MS);
    (this.#idleTimer as { unref?(): void }).unref?.();
  }

  #stop(): void {
    this.#thread?.terminate();
    this.#thread = undefined;
  }

  #forbid(): void {
    this.#isForbidden = true;
    this.#stop();
    for (const take of this.#waiting.splice(0)) take(null);
  }
}
