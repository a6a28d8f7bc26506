// The playground, built and served as `npm start` does.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { deflateSync } from "node:zlib";
import { build } from "vite";
import { launchChromium, serve } from "../support/chromium.mjs";
import { pngRow } from "../support/png.mjs";
import { root } from "../support/tools.mjs";

await build({ root: join(root, "www"), logLevel: "error" });
const server = await serve((path) => readFile(join(root, "www/dist", path)));
const browser = await launchChromium();
const plain = await launchChromium({ webgpu: false });

/** With motion reduced, nothing plays by itself. */
async function open(t, fragment = "", from = browser) {
  const page = await from.newPage({ reducedMotion: "reduce", viewport: { width: 1400, height: 900 } });
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  page.on("request", (request) => request.url().includes(server.origin) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await ran(page, () => page.goto(`${server.origin}/${fragment}`));
  return page;
}

/** Waits for the run that `start` causes, and gives its problem. */
async function outcome(page, start) {
  await page.evaluate(() =>
    document.querySelectorAll("#status, #problem").forEach((shown) => void shown.replaceChildren()),
  );
  await start();
  await page.locator("#status:has-text(' ms'), #problem:not(:empty)").first().waitFor();
  return page.textContent("#problem");
}

const ran = async (page, start) => assert.equal(await outcome(page, start), "");
const type = (page, source) => page.getByLabel("OpenCL C source").fill(source);
const paste = (page, source) => outcome(page, () => type(page, source).then(() => page.click("#run")));
const cells = async (page) => (await page.locator("td").allTextContents()).map(Number);
const range = (length) => Array.from({ length }, (_, i) => i);
const link = (sketch) => `#${deflateSync(JSON.stringify(sketch)).toString("base64url")}`;

function pixels(page) {
  return page
    .locator("#picture")
    .evaluate((canvas) => {
      const drawing = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      drawing.drawImage(canvas, 0, 0);
      const { data } = drawing.getImageData(0, 0, canvas.width, canvas.height);
      return Array.from(data, (byte) => String.fromCharCode(byte)).join("");
    })
    .then((text) => Buffer.from(text, "latin1"));
}

async function download(page, format) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.selectOption("#download", format)]);
  return readFile(await file.path());
}

function npy(header, data) {
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\0\x76\0${header.padEnd(117)}\n`, "latin1"),
    Buffer.from(data),
  ]);
}

/** Examples that are not here draw pictures. */
const CHECKS = {
  "First steps: a·x + y": async (page) =>
    assert.deepEqual(
      await cells(page),
      range(1024).map((i) => 3 * i),
    ),
  async printf(page) {
    const lines = (await page.textContent("#printed")).trim().split("\n").sort();
    assert.deepEqual(
      lines,
      range(8).map((i) => `work-item ${i} is number ${i % 4} of group ${i >> 2}`),
    );
  },
  Reduction: async (page) =>
    assert.deepEqual(
      await cells(page),
      range(8).map((group) => 128 * 128 * group + 127 * 64),
    ),
  async "Histogram with atomics"(page) {
    assert.equal(await page.locator("svg polyline").count(), 1);
    const bins = new Uint32Array(new Uint8Array(await download(page, "bin")).buffer);
    assert.equal(
      bins.reduce((sum, count) => sum + count),
      65536,
    );
    // The density of the mean of four is 8/3 at its peak.
    assert.ok(Math.abs(bins[31] + bins[32] - (2 * 1024 * 8) / 3) < 300 && bins[0] < 5, bins.join());
  },
  async "Double precision"(page) {
    const numbers = await cells(page);
    assert.deepEqual([numbers[0], numbers[30]], [4 - 2 / 4 - 1 / 5 - 1 / 6, Math.PI]);
  },
  async "A bug for the sanitizer"(page) {
    assert.deepEqual(await cells(page), [0.25, ...range(15).slice(1), 11]);
    assert.match(await page.textContent("#diagnostics"), /weights.*source\.cl:11.*signal.*source\.cl:12/s);
    assert.match(
      (await page.locator(".cm-lintRange-error, .cm-lintRange-warning").allTextContents()).join(""),
      /weights\[k\]/,
    );
  },
};

describe("the playground", () => {
  after(() => Promise.all([browser, plain, server].map((each) => each.close())));

  it("runs every example on both devices", async (t) => {
    const page = await open(t);
    const names = await page.locator("#examples option").allTextContents();
    assert.ok(names.length >= 10 && Object.keys(CHECKS).every((name) => names.includes(name)));
    for (const label of names) {
      const pictures = [];
      await ran(page, () => page.selectOption("#examples", { label }));
      for (const device of ["CPU", "GPU"]) {
        await ran(page, () => page.selectOption("#device", { label: device }));
        assert.match(await page.textContent("#status"), new RegExp(device));
        if (CHECKS[label]) await CHECKS[label](page);
        else pictures.push(await pixels(page));
      }
      if (CHECKS[label]) continue;
      const [cpu, gpu] = pictures;
      const lit = cpu.filter((byte, at) => at % 4 < 3 && byte > 40);
      const unlike = cpu.filter((byte, at) => Math.abs(byte - gpu[at]) > 8);
      assert.ok(lit.length > 2500 && new Set(lit).size > 2, `${label} is blank`);
      assert.ok(unlike.length < lit.length / 20, `${label} has ${unlike.length} bytes that differ`);
      assert.equal(await page.locator("#diagnostics .error").count(), 0, label);
    }
  });

  it("runs a pasted kernel with a form from its signature, and shows what it prints as text", async (t) => {
    const page = await open(t);
    const problem = await paste(
      page,
      `kernel void ramp(int w, global uchar4 *dst, uchar blue) {
      int x = get_global_id(0), y = get_global_id(1);
      dst[y * w + x] = (uchar4)(x, y, blue, 255);
      if (x == 3 && y == 4) printf("<b>%d</b>", w);
    }`,
    );
    assert.equal(problem, "");
    assert.equal(await page.textContent("#printed"), "<b>256</b>");
    const pixel = async () => [...(await pixels(page)).subarray(4 * (7 * 256 + 9)).subarray(0, 4)];
    assert.deepEqual(await pixel(), [9, 7, 1, 255]);
    await ran(page, () => page.getByLabel("Source of blue").selectOption("slider"));
    await ran(page, () => page.getByRole("slider").press("End"));
    assert.deepEqual(await pixel(), [9, 7, 100, 255]);
    assert.match((await download(page, "npy")).toString("latin1", 0, 128), /'<u1'.*\(256,256,4,\)/);

    const buffer = await download(page, "png");
    await paste(
      page,
      "kernel void copy(global const uchar4 *in, global uchar4 *out) { out[get_global_id(0)] = in[get_global_id(0) + 256]; }",
    );
    await outcome(page, () => page.getByLabel("Contents of in").selectOption("file"));
    await ran(page, () =>
      page.getByLabel("File for in").setInputFiles({ name: "ramp.png", mimeType: "image/png", buffer }),
    );
    assert.deepEqual((await cells(page)).slice(4, 8), [1, 1, 100, 255]);

    await paste(page, "kernel void copy(global const uchar4 *in, global uchar4 *out) { *out = *in; }");
    const faint = { name: "faint.png", mimeType: "image/png", buffer: pngRow([200, 100, 50, 3]) };
    await ran(page, () => page.getByLabel("File for in").setInputFiles(faint));
    assert.deepEqual(await cells(page), [200, 100, 50, 3]);
  });

  it("reads a big-endian .npy in Fortran order, and names the fault of another", async (t) => {
    const source = "kernel void k(global int *x) { x[get_global_id(0)] *= 10; }";
    const page = await open(t, link({ version: 1, source, settings: {} }));
    await outcome(page, () => page.getByLabel("Contents of x").selectOption("file"));
    const give = (buffer) =>
      outcome(page, () =>
        page.getByLabel("File for x").setInputFiles({ name: "x.npy", mimeType: "", buffer }),
      );
    const header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }";
    assert.equal(await give(npy(header, [0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0])), "");
    assert.deepEqual(await cells(page), [10, 20, 30, 40, 50, 2560]);
    assert.equal(await page.getByLabel("Global size of k").inputValue(), "6");
    assert.match(await give(npy(header, [0, 1])), /x\.npy: it is cut short/);
    assert.match(
      await give(npy("{'descr': '<f4', 'shape': (1,), }", [0, 0, 0, 0x3f])),
      /int cannot hold its number 0\.5/,
    );
  });

  it("offers build options to a program that needs them, and follows a kernel into two dimensions", async (t) => {
    const page = await open(t);
    const source = (index) =>
      `kernel void k(global float *out, local float *room, float by) {
        local float *own = room + get_local_id(0) + get_local_id(1) * get_local_size(0);
        *own = by * N; barrier(CLK_LOCAL_MEM_FENCE); out[${index}] = *own; }`;
    const flat = source("get_global_id(0)").replace(" + get_local_id(1) * get_local_size(0)", "");
    const settings = { "k.local": "", "by.value": "0xff" };
    assert.match(
      await outcome(page, () =>
        page.goto(`${server.origin}/${link({ version: 1, source: flat, settings })}`),
      ),
      /no kernel/,
    );
    await page.getByLabel("Build options").fill("-D N=2");
    await ran(page, () => page.keyboard.press("Enter"));
    assert.deepEqual(await cells(page), Array(1024).fill(510));
    assert.equal(await paste(page, source("get_global_id(1)")), "");
    assert.equal(await page.getByLabel("Global size of k").inputValue(), "256, 256");
  });

  it("underlines an error as it is typed, marks guards, and links lines to the WGSL", async (t) => {
    const page = await open(t);
    await type(page, "kernel void k(global int *p) {\n  p[0] = misspelt;\n}");
    await page.locator("#diagnostics .error", { hasText: "source.cl:2:10" }).waitFor();
    assert.equal(await page.textContent(".cm-lintRange-error"), "misspelt");

    await paste(
      page,
      "kernel void k(global int *p, global int *q) {\n  int far = q[0];\n  p[far] = 1234;\n}",
    );
    await page.locator(".cm-lintRange-hint", { hasText: "far" }).hover();
    await page.locator(".cm-tooltip-lint", { hasText: "Guarded: " }).waitFor();
    assert.match(await page.locator("#wgsl .cm-linked").last().textContent(), /1234/);
  });

  it("keeps source and settings in a link and in a draft", async (t) => {
    const page = await open(t);
    const source =
      "// </script><img src=x onerror=alert(1)> é\nkernel void k(global int *out, int by) { out[get_global_id(0)] = by; }";
    await paste(page, source);
    for (const [label, value] of Object.entries({ "Global size of k": "2", by: "-7" })) {
      await ran(page, async () => {
        await page.getByLabel(label, { exact: true }).fill(value);
        await page.keyboard.press("Enter");
      });
    }
    await ran(page, () => page.reload());
    await page.click("#share");
    await page.waitForURL(/#./);
    for (const opened of [page, await open(t, new URL(page.url()).hash)]) {
      assert.equal((await opened.locator("#source .cm-line").allTextContents()).join("\n"), source);
      assert.deepEqual([await cells(opened), await opened.locator("img").count()], [[-7, -7], 0]);
    }
    assert.match(await (await open(t, link({ version: 2 }))).textContent("#notice"), /format 2/);
    assert.match(
      await (await open(t, new URL(page.url()).hash.slice(0, -9))).textContent("#notice"),
      /cut short/,
    );
  });

  it("animates until paused", async (t) => {
    const source =
      "kernel void k(global float2 *out, float time, int frame) { out[0] += (float2)(time, 1); }";
    const page = await open(t, link({ version: 1, source, settings: { "k.global": "1" } }));
    assert.deepEqual(await cells(page), [0, 1]);
    await page.click("#play");
    await page.waitForFunction(() => document.querySelector("td").textContent > 0.1);
    await page.getByRole("button", { name: "Pause" }).click();
    assert.ok((await cells(page))[1] > 1);
  });

  it("outlives an endless loop on each device, and stops one when asked", async (t) => {
    const page = await open(t);
    const endless = "kernel void k(global int *out) { while (out[0] == 0) out[1]++; }";
    assert.match(await paste(page, endless), /stopped in the loop at source\.cl:1/);
    assert.match(await outcome(page, () => page.selectOption("#device", "cpu")), /stopped in the loop/);
    await page.click("#run");
    await page.click("#stop");
    assert.equal(await page.textContent("#status"), "Stopped");
    assert.equal(await paste(page, "kernel void k(global int *out) { out[0] = 5; }"), "");
    assert.equal((await cells(page))[0], 5);
  });

  it("runs on the CPU where there is no WebGPU, and fits a phone", async (t) => {
    const page = await open(t, "", plain);
    assert.match(await page.textContent("#status"), /CPU/);
    await page.setViewportSize({ width: 360, height: 700 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  });
});
