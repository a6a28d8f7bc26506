// Firefox looks for finished work on the GPU every 100 ms, and at each submission. So while anything waits for the
// device there, empty submissions make it look sooner.

const INTERVAL_MS = 2;

/** @internal Gives a promise like `waiting`, and prompts the device until it has settled. */
export type Prompt = <Value>(waiting: Promise<Value>) => Promise<Value>;

/** @internal Other browsers need none. */
export function promptFor({ queue }: GPUDevice): Prompt | undefined {
  if (!globalThis.navigator?.userAgent?.includes("Firefox/")) return undefined;
  let waits = 0;
  let timer: ReturnType<typeof setInterval> | undefined;
  return (waiting) => {
    if (waits++ === 0) timer = setInterval(() => queue.submit([]), INTERVAL_MS);
    return waiting.finally(() => {
      if (--waits === 0) clearInterval(timer);
    });
  };
}

/** @internal Makes all the waits on a device of our own prompt it. */
export function promptWhileWaiting(device: GPUDevice): GPUDevice {
  const prompted = promptFor(device);
  if (!prompted) return device;
  const { queue } = device;
  const onSubmittedWorkDone = queue.onSubmittedWorkDone.bind(queue);
  queue.onSubmittedWorkDone = () => prompted(onSubmittedWorkDone());
  const createBuffer = device.createBuffer.bind(device);
  device.createBuffer = (descriptor) => {
    const buffer = createBuffer(descriptor);
    const mapAsync = buffer.mapAsync.bind(buffer);
    buffer.mapAsync = (...args) => prompted(mapAsync(...args));
    return buffer;
  };
  return device;
}
