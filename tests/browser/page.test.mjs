// The page in www/, served as `npm start` serves it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { createServer } from "vite";
import { root } from "../../scripts/tools.mjs";
import { launchChromium } from "./chromium.mjs";

const browser = await launchChromium();
const server = await createServer({
  root: join(root, "www"),
  logLevel: "error",
  server: { host: "127.0.0.1", port: 0 },
});
await server.listen();

async function open(t, prepare) {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  if (prepare) await page.addInitScript(prepare);
  await page.goto(server.resolvedUrls.local[0]);
  await page.locator("#wgsl", { hasText: "fn " }).waitFor();
  return page;
}

/** Waits for the run that `start` causes, which must not fail. */
async function drawn(page, start) {
  if (start) await page.locator("#status").evaluate((status) => status.replaceChildren());
  await start?.();
  await page.locator("#status:has-text(' ms'), #problem:not(:empty)").first().waitFor();
  assert.equal(await page.textContent("#problem"), "");
}

function pixelsOf(page, x, y, width, height) {
  const read = (canvas, area) => [...canvas.getContext("2d").getImageData(...area).data];
  return page.locator("#picture").evaluate(read, [x, y, width, height]);
}

const type = (page, source) => page.getByLabel("OpenCL C source").fill(source);

describe("the page", () => {
  after(() => Promise.all([browser.close(), server.close()]));

  it("draws a different picture of many colours for each example, with no diagnostics", async (t) => {
    const page = await open(t);
    await drawn(page);
    const names = await page.locator("#examples option").allTextContents();
    const rows = new Set();
    for (const label of names) {
      await drawn(page, () => page.selectOption("#examples", { label }));
      const row = await pixelsOf(page, 0, 200, 768, 1);
      assert.ok(new Set(row).size > 50, label);
      assert.equal(await page.textContent("#diagnostics"), "", label);
      rows.add(row.join());
    }
    assert.equal(rows.size, 3);
  });

  it("runs an edited kernel, and shows what it prints as text", async (t) => {
    const page = await open(t);
    await drawn(page);
    await type(
      page,
      `kernel void ramp(int width, global uchar4 *pixels) {
        int x = get_global_id(0), y = get_global_id(1);
        pixels[y * width + x] = (uchar4)(x, y, x + y, 255);
        if (x == 3 && y == 4) printf("<b>%d</b>", width);
      }`,
    );
    await drawn(page, () => page.click("#run"));
    assert.deepEqual(await pixelsOf(page, 300, 7, 2, 1), [44, 7, 51, 255, 45, 7, 52, 255]);
    assert.equal(await page.textContent("#printed"), "<b>768</b>");
    assert.ok(await page.isDisabled("#play"));
  });

  it("animates until paused", async (t) => {
    const page = await open(t);
    await drawn(page);
    await type(
      page,
      "kernel void fade(global uint *pixels, float time) { pixels[0] = time > 0.1f ? ~0u : 0; }",
    );
    await drawn(page, () => page.click("#run"));
    assert.deepEqual(await pixelsOf(page, 0, 0, 1, 1), [0, 0, 0, 0]);
    await page.click("#play");
    await page.waitForFunction(
      () => document.querySelector("canvas").getContext("2d").getImageData(0, 0, 1, 1).data[0] === 255,
    );
    await page.getByRole("button", { name: "Pause" }).click();
    assert.equal(await page.textContent("#play"), "Play");
  });

  it("underlines an error as it is typed, and says what it cannot pass", async (t) => {
    const page = await open(t);
    await drawn(page);
    await type(page, "kernel void k(global int *pixels) {\n  pixels[0] = misspelt;\n}");
    await page.locator("#diagnostics .error", { hasText: "source.cl:2:15" }).waitFor();
    assert.equal(await page.textContent(".cm-lintRange-error"), "misspelt");

    await type(page, "kernel void k(global int *other) { other[0] = 1; }");
    await page.click("#run");
    await page.locator("#problem", { hasText: "no value for the argument “other”" }).waitFor();
  });

  it("says so when there is no WebGPU, and still translates", async (t) => {
    const page = await open(t, () => delete Navigator.prototype.gpu);
    assert.match(await page.textContent("#problem"), /no WebGPU here/);
    assert.ok(await page.isDisabled("#run"));
  });
});
