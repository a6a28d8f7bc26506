// The package in Firefox. The playground's tests run its examples there, and the self-test's run the cases.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { examplesIn, promisedBy } from "../package/examples.mjs";
import { BLANK, serve } from "../support/chromium.mjs";
import { launchFirefoxWithWebGL } from "../support/firefox.mjs";
import { root } from "../support/tools.mjs";

const server = await serve((path) => (path === "/index.html" ? BLANK : readFile(join(root, path))));
const browser = await launchFirefoxWithWebGL();

async function open(t) {
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(server.origin);
  return page;
}

describe("the package in Firefox", { timeout: 300_000 }, () => {
  after(() => Promise.all([browser.close(), server.close()]));

  it("runs the README's example on the GPU", async (t) => {
    const [example] = examplesIn("README.md");
    const said = await (await open(t)).evaluate(async (source) => {
      let text = "";
      // The package warns if it has no GPU.
      console.log = console.warn = (...values) => {
        text += `${values.join(" ")}\n`;
      };
      await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
      return text;
    }, example);
    assert.equal(said, promisedBy(example));
  });

  it("blocks for a read from the GPU", async (t) => {
    const wrong = await (await open(t)).evaluate(async () => {
      const webcl = await (await import("webcl-wgpu")).init();
      const context = webcl.createContext(webcl.DEVICE_TYPE_GPU);
      const queue = context.createCommandQueue();
      const program = context.createProgram(
        "kernel void k(global uint *x) { x[get_global_id(0)] = get_global_id(0) * 0x9e3779b9; }",
      );
      program.build();
      const kernel = program.createKernel("k");
      const words = new Uint32Array(100_000);
      const buffer = context.createBuffer(webcl.MEM_READ_WRITE, words.byteLength);
      kernel.setArg(0, buffer);
      queue.enqueueNDRangeKernel(kernel, 1, null, [words.length]);
      queue.enqueueReadBuffer(buffer, true, 0, words.byteLength, words);
      return words.filter((word, at) => word !== Math.imul(at, 0x9e3779b9) >>> 0).length;
    });
    assert.equal(wrong, 0);
  });

  it("asks for no limit that the browser lacks, and prompts it to finish a read", async (t) => {
    const page = await open(t);
    const read = await page.evaluate(async () => {
      // Up to version 148, Firefox lacks this limit.
      delete GPUSupportedLimits.prototype.maxStorageBuffersInVertexStage;
      const { requestDevice } = GPUAdapter.prototype;
      GPUAdapter.prototype.requestDevice = async function (descriptor) {
        if (descriptor?.requiredLimits?.maxStorageBuffersInVertexStage !== undefined)
          throw new Error("not recognized");
        return requestDevice.call(this, descriptor);
      };
      // Here a mapping never ends by the browser's own polling, but only at an empty submission.
      const waiting = [];
      const { mapAsync } = GPUBuffer.prototype;
      const { submit } = GPUQueue.prototype;
      GPUBuffer.prototype.mapAsync = async function (...args) {
        await Promise.all([mapAsync.apply(this, args), new Promise((resolve) => waiting.push(resolve))]);
      };
      GPUQueue.prototype.submit = function (commands) {
        submit.call(this, commands);
        if (commands.length === 0) for (const resolve of waiting.splice(0)) resolve();
      };

      const webcl = await (await import("webcl-wgpu")).init();
      const context = webcl.createContext(webcl.DEVICE_TYPE_GPU);
      const bytes = new Uint8Array(4);
      const buffer = context.createBuffer(webcl.MEM_READ_WRITE, 4, Uint8Array.of(1, 2, 3, 4));
      await context.createCommandQueue().enqueueReadBuffer(buffer, false, 0, 4, bytes);
      return [...bytes];
    });
    assert.deepEqual(read, [1, 2, 3, 4]);
  });
});
