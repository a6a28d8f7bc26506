// Old pages ask for their devices as they load, but WebGPU answers later. So the page is held until it has.

/** After this long, the page goes on with the CPU device alone. */
const TIMEOUT_MS = 10_000;
const HOOK = "webclWgpuHold";

/** The parser waits for a written script. Each writes the next, with a new URL, which lets promises run. */
function holdParser(isOver: () => boolean): void {
  const next = () => {
    if (isOver()) {
      Reflect.deleteProperty(globalThis, HOOK);
      return;
    }
    const url = URL.createObjectURL(
      new Blob([`${HOOK}(document.currentScript)`], { type: "text/javascript" }),
    );
    document.write(`<script src="${url}"></scr${"ipt"}>`);
  };
  const hook = (script: HTMLScriptElement) => {
    URL.revokeObjectURL(script.src);
    script.remove();
    next();
  };
  Object.defineProperty(globalThis, HOOK, { value: hook, configurable: true });
  next();
}

/** The `load` event waits for a frame whose document is open. */
function holdLoad(over: Promise<unknown>): void {
  const frame = Object.assign(document.createElement("iframe"), { hidden: true });
  document.documentElement.append(frame);
  frame.contentDocument?.open();
  over.then(() => {
    frame.contentDocument?.close();
    frame.remove();
  });
}

export function holdPage(ready: Promise<void>): void {
  let isOver = false;
  const timeout = new Promise((resolve) => setTimeout(resolve, TIMEOUT_MS));
  const over = Promise.race([ready, timeout]).then(() => {
    isOver = true;
  });
  const script = document.currentScript as HTMLScriptElement | null;
  if (document.readyState === "complete" || !document.documentElement) return;
  holdLoad(over);
  const isInParser = document.readyState === "loading" && script && !script.async && !script.defer;
  try {
    if (isInParser) holdParser(() => isOver);
  } catch {
    // A content security policy forbids it. Scripts that run before `load` then see only the CPU device.
  }
}
