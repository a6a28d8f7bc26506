// The examples, and browsers that lack something.

import assert from "node:assert/strict";
import { it } from "node:test";
import { choose, field, open, patchWorkers, pick, pixels, ran, text, texts } from "./chromium.mjs";
import { checkExample, checkExampleNames } from "./expected.mjs";

it("the playground runs every example on both devices, and keeps none as a sketch", async (t) => {
  const page = await open(t);
  const names = await texts(page, "#sketches option");
  checkExampleNames(names);
  for (const name of names) {
    await checkExample(page, name, (device) =>
      device === "gpu" ? pick(page, name) : choose(page, "Device", device),
    );
  }
  assert.deepEqual(await texts(page, "#sketches option"), names);
});

it("the playground runs on the CPU where there is no WebGPU", async (t) => {
  const page = await open(t, "", { webgpu: false });
  assert.match(await text(page, "#status"), /^CPU/);
  assert.ok(await page.isDisabled("#compare"));
});

it("the playground draws frame after frame where a canvas forgets its configuration, as Firefox's does", async (t) => {
  patchWorkers(t, () => {
    const { transferToImageBitmap } = OffscreenCanvas.prototype;
    OffscreenCanvas.prototype.transferToImageBitmap = function () {
      const bitmap = transferToImageBitmap.call(this);
      this.getContext("webgpu").unconfigure();
      return bitmap;
    };
  });
  const source =
    "kernel void k(global uchar4 *out, uchar red) { out[get_global_id(1)] = (uchar4)(red, 2, 3, 4); }";
  const page = await open(t, {
    source,
    steps: [{ kernel: "k", global: "1 x 1", args: [{ name: "red", from: "slider" }] }],
  });
  await ran(page, () => field(page, "red").press("End"));
  assert.deepEqual([...(await pixels(page))], [100, 2, 3, 255]);
});
