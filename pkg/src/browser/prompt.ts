// Firefox looks for finished work on the GPU every 100 ms, and at each submission. So while anything waits for the
// device there, empty submissions make it look sooner.

const INTERVAL_MS = 2;

/** @internal */
export function promptWhileWaiting(device: GPUDevice): GPUDevice {
  if (!globalThis.navigator?.userAgent?.includes("Firefox/")) return device;
  const { queue } = device;
  let waits = 0;
  let timer: ReturnType<typeof setInterval> | undefined;

  function prompted<Value>(waiting: Promise<Value>): Promise<Value> {
    if (waits++ === 0) timer = setInterval(() => queue.submit([]), INTERVAL_MS);
    return waiting.finally(() => {
      if (--waits === 0) clearInterval(timer);
    });
  }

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
