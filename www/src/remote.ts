// Calls into a worker, which can be ended at any moment and starts again at the next call.

type Calls = Record<string, (...args: never[]) => unknown>;

export class Stopped extends Error {}

export class Remote<Api extends Calls> {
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
    if (!this.#worker) {
      this.#worker = this.#start();
      this.#worker.onerror = ({ message }) => this.stop(new Error(message ?? "A worker could not start."));
      this.#worker.onmessage = ({ data: { id, value, error } }) => {
        if (error === undefined) this.#pending.get(id)?.resolve(value as never);
        else this.#pending.get(id)?.reject(new Error(error));
        this.#pending.delete(id);
      };
    }
    const id = ++this.#lastId;
    this.#worker.postMessage({ id, name, args });
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  stop(reason: Error = new Stopped()): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
  }
}

/** In the worker. Calls run one at a time. */
export function expose(api: Calls): void {
  let last = Promise.resolve();
  self.onmessage = ({ data: { id, name, args } }) => {
    last = last.then(async () => {
      try {
        const value = await api[name]?.(...(args as never[]));
        const { picture } = (value ?? {}) as { picture?: ImageBitmap };
        self.postMessage({ id, value }, { transfer: picture ? [picture] : [] });
      } catch (error) {
        self.postMessage({ id, error: (error as Error).message });
      }
    });
  };
}
