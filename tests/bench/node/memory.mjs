// Prints, as JSON, the bytes that one host of `hosts.mjs` uses for launches and transfers. It needs a process of
// its own, with --expose-gc. Arguments: `package` or `plain`, the number of launches, the bytes to transfer.

import { setTimeout } from "node:timers/promises";
import { openDawn } from "../../support/dawn.mjs";
import { openPackage, openPlain } from "./hosts.mjs";

const which = process.argv[2];
const [launches, bytes] = process.argv.slice(3).map(Number);
const gpu = openDawn();

// A buffer that is dropped without `destroy` counts until it is collected.
const buffers = { now: 0, peak: 0 };
const collected = new FinalizationRegistry((size) => {
  buffers.now -= size;
});
const { createBuffer } = GPUDevice.prototype;
const { destroy } = GPUBuffer.prototype;
GPUDevice.prototype.createBuffer = function (descriptor) {
  const buffer = createBuffer.call(this, descriptor);
  collected.register(buffer, descriptor.size, buffer);
  buffers.now += descriptor.size;
  buffers.peak = Math.max(buffers.peak, buffers.now);
  return buffer;
};
GPUBuffer.prototype.destroy = function () {
  if (collected.unregister(this)) buffers.now -= this.size;
  destroy.call(this);
};

async function restingBytes() {
  for (let turn = 0; turn < 3; turn++) {
    globalThis.gc();
    await setTimeout(50);
  }
  return process.memoryUsage.rss();
}

const data = new Uint32Array(bytes / 4).fill(1);
const host = await (which === "plain" ? openPlain : openPackage)(gpu, bytes, launches);
await host.launch(1, false);
// A software driver now has the user's buffer in resident memory.
await host.write(data.subarray(0, 1));
const opened = await restingBytes();

await host.launch(launches, true);
await host.write(data);
await host.read(data);
await host.launch(1, false);
const resting = await restingBytes();
const peak = process.resourceUsage().maxRSS * 1024;
console.log(
  JSON.stringify({
    opened,
    peak,
    resting,
    buffersPeak: buffers.peak - bytes,
    buffersResting: buffers.now - bytes,
  }),
);
process.exit();
