// Starts a worker from the text of a function, in a browser or in Node.

/** @internal */
export interface Thread {
  postMessage(message: unknown, transfer?: Transferable[]): void;
  terminate(): unknown;
  /** Node does not exit while a thread is referenced, which none is at first. */
  ref?(): void;
  unref?(): void;
}

interface NodeModules {
  (name: "node:os"): { availableParallelism(): number };
  (
    name: "node:worker_threads",
  ): {
    Worker: new (
      source: string,
      options: object,
    ) => Thread & { on(event: "error" | "message", listener: (value: never) => void): void };
  };
}

/** Asking Node for a module this way keeps bundlers from following. */
function nodeModules(): NodeModules | undefined {
  return (globalThis as { process?: { getBuiltinModule?: NodeModules } }).process?.getBuiltinModule;
}

/** @internal */
export function countCores(): number {
  return nodeModules()?.("node:os").availableParallelism() ?? globalThis.navigator?.hardwareConcurrency;
}

/**
 * @internal The worker calls `main` with its port, and then with the values of the expressions in `args`. Where
 * workers are forbidden, this either gives nothing or calls `onError` later.
 */
export function startThread(
  main: (...args: never[]) => void,
  args: string[],
  onMessage: (message: never) => void = () => {},
  onError: () => void = () => {},
): Thread | undefined {
  const source = (port: string) => `(${main})(${[port, ...args]})`;
  try {
    const node = nodeModules()?.("node:worker_threads");
    if (node) {
      const port = 'require("node:worker_threads").parentPort';
      const worker = new node.Worker(source(port), { eval: true, execArgv: [] });
      worker.on("message", onMessage);
      worker.on("error", onError);
      worker.unref?.();
      return worker;
    }
    const url = URL.createObjectURL(new Blob([source("self")], { type: "text/javascript" }));
    const worker = new Worker(url);
    URL.revokeObjectURL(url);
    worker.onmessage = ({ data }) => onMessage(data as never);
    worker.onerror = (event) => {
      event.preventDefault();
      onError();
    };
    return worker;
  } catch {
    return undefined;
  }
}
