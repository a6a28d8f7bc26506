// Calls into a worker, which can be ended at any moment and starts again at the next call.

type Calls = Record<string, (...args: never[]) => unknown>;

/** A call ends with this when the user, or a later call, has made it needless. */
export class Stopped extends Error {}

/** After these errors, the worker's module or device is of no more use. */
const FATAL = ["RuntimeError", "WEBCL_IMPLEMENTATION_FAILURE", "DEVICE_NOT_AVAILABLE"];

export class Remote<Api extends Calls> {
  /** This takes the text that the worker sends unasked. */
  onText?: (text: string) => void;
  readonly #start: () => Worker;
  readonly #pending = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();
  #worker?: Worker;
  #lastId = 0;

  constructor(start: () => Worker) {
    this.#start = start;
  }

  get isBusy(): boolean {
    return this.#pending.size > 0;
  }

  call<Name extends keyof Api>(
    name: Name,
    ...args: Parameters<Api[Name]>
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    const id = ++this.#lastId;
    this.start().postMessage({ id, name, args });
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  start(): Worker {
    if (this.#worker) return this.#worker;
    this.#worker = this.#start();
    this.#worker.onerror = ({ message }) => this.stop(new Error(message ?? "A worker could not start."));
    this.#worker.onmessage = ({ data: { id, value, error, text } }) => {
      if (text !== undefined) this.onText?.(text);
      else if (!error) this.#pending.get(id)?.resolve(value as never);
      else if (FATAL.includes(error.name)) this.stop(Object.assign(new Error(), error));
      else this.#pending.get(id)?.reject(Object.assign(new Error(), error));
      this.#pending.delete(id);
    };
    return this.#worker;
  }

  stop(reason: Error = new Stopped()): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
  }
}

/** A worker offers its calls with this. They may overlap, and a result's `bitmap` is moved without a copy. */
export function expose(api: Calls): void {
  self.onmessage = async ({ data: { id, name, args } }) => {
    try {
      const value = await api[name]?.(...(args as never[]));
      const { bitmap } = (value ?? {}) as { bitmap?: ImageBitmap };
      self.postMessage({ id, value }, { transfer: bitmap ? [bitmap] : [] });
    } catch (error) {
      self.postMessage({ id, error: { name: (error as Error).name, message: (error as Error).message } });
    }
  };
}

/** A worker sends text to `onText` with this. */
export function sendText(text: string): void {
  self.postMessage({ text });
}
