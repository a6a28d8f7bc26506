// The compiler's worker, in a page that allows it and in one that does not.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage } from "../support/chromium.mjs";

/** Gives what the kernel computed, and how many replies came from workers. */
async function buildAndRun(policy) {
  if (policy) {
    const meta = Object.assign(document.createElement("meta"), {
      httpEquiv: "Content-Security-Policy",
      content: policy,
    });
    document.head.append(meta);
  }
  let replies = 0;
  globalThis.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data }) => (replies += Number(data !== null)));
    }
  };
  const { init } = await import("webcl-wgpu");
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const webcl = await init({ device });
  const context = webcl.createContext();
  const queue = context.createCommandQueue();
  const program = context.createProgram(`kernel void k(write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, (float4)(at.x, at.y, 0, 255) / 255);
  }`);
  await program.buildAsync();

  const canvas = new OffscreenCanvas(33, 5);
  const screen = canvas.getContext("webgpu");
  screen.configure({
    device,
    format: "bgra8unorm",
    usage: GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT,
  });
  const image = context.createImage(webcl.MEM_WRITE_ONLY, { width: 33, height: 5, channelOrder: webcl.BGRA });
  const kernel = program.createKernel("k");
  kernel.setArg(0, image);
  await queue.warmUp(kernel, [1, 1]);
  queue.enqueueNDRangeKernel(kernel, 2, null, [33, 5]);
  queue.enqueueCopyImageToGPUTexture(image, screen.getCurrentTexture());
  const reader = new OffscreenCanvas(33, 5).getContext("2d");
  reader.drawImage(canvas, 0, 0);
  return { pixel: [...reader.getImageData(32, 4, 1, 1).data], replies };
}

for (const [name, policy, usesWorker] of [
  ["in a worker", "", true],
  ["on the page's thread, where a policy forbids workers", "worker-src 'none'", false],
]) {
  test(`a kernel is compiled ${name}, and draws on the app's canvas`, async (t) => {
    const { page, close } = await openPage();
    t.after(close);
    const { pixel, replies } = await page.evaluate(buildAndRun, policy);
    assert.deepEqual(pixel, [32, 4, 0, 255]);
    assert.equal(replies > 0, usesWorker);
  });
}
