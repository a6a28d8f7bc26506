// The playground's main paths in Firefox.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launchFirefox } from "../../support/firefox.mjs";
import { checkExample, checkExampleNames } from "./expected.mjs";
import {
  cells,
  link,
  outcome,
  pixels,
  serveSite,
  sketchLink,
  sourceOf,
  text,
  texts,
  verdict,
} from "./site.mjs";

const scratch = mkdtempSync(join(tmpdir(), "webcl-firefox-"));
const site = await serveSite();
const browser = await launchFirefox({
  "ui.prefersReducedMotion": 1,
  "browser.download.folderList": 2,
  "browser.download.dir": scratch,
});
after(async () => {
  await browser.close();
  site.close();
  rmSync(scratch, { recursive: true });
});

const labelled = (label) => `[aria-label="${label}"]`;
const settled = (page) => page.waitForSelector('#status:not([data-status="running"])');

async function openTab(t, url) {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

async function open(t, fragment = "") {
  const page = await openTab(t, site.url + fragment);
  await settled(page);
  return page;
}

async function withControl(page, key) {
  await page.keyboard.down("Control");
  await page.keyboard.press(key);
  await page.keyboard.up("Control");
}

describe("the playground in Firefox", { timeout: 900_000 }, () => {
  it("runs every example on both devices, and animates", async (t) => {
    const page = await open(t);
    const first = await pixels(page);
    await page.click("#play");
    await page.waitForFunction(
      (time) => document.querySelector(time).textContent > 0.2,
      {},
      labelled("Value of time"),
    );
    assert.ok(!first.equals(await pixels(page)));
    const names = await texts(page, "#sketches option");
    checkExampleNames(names);
    for (const name of names) {
      await checkExample(page, name, (device) =>
        outcome(page, () =>
          device === "gpu" ? page.select("#sketches", name) : page.select(labelled("Device"), device),
        ),
      );
    }
  });

  it("runs a typed kernel on a file, and keeps, saves, compares and shares it", async (t) => {
    const page = await open(
      t,
      link({
        version: 1,
        source: "kernel void k(global int *x) { x[get_global_id(0)] *= 2; }",
        settings: { "x.fill": "file" },
      }),
    );
    writeFileSync(join(scratch, "in.csv"), "\ufeffx\r\n1\r\n2\r\n3\r\n");
    await outcome(page, async () =>
      (await page.$(labelled("File for x"))).uploadFile(join(scratch, "in.csv")),
    );
    assert.deepEqual(await cells(page), [2, 4, 6]);
    await page.click("#source .cm-content");
    await withControl(page, "End");
    for (const _ of "; }") await page.keyboard.press("ArrowLeft");
    await page.keyboard.type("0");
    await outcome(page, () => withControl(page, "Enter"));
    await page.reload();
    await settled(page);
    assert.deepEqual(await cells(page), [20, 40, 60]);
    assert.match(await verdict(page), /^No access/);

    await page.select(labelled("Format to save in"), "json");
    await page.click("#save");
    const saved = () => readFile(join(scratch, "x.json"), "utf8").catch(() => "");
    while (!(await saved())) await sleep(50, null, { signal: t.signal });
    assert.deepEqual(JSON.parse(readFileSync(join(scratch, "x.json"))), [20, 40, 60]);
    await page.click("#compare");
    await page.waitForSelector("#comparison");
    assert.equal(await text(page, "#comparison p"), "x: all 3 numbers are the same.");
    await page.click("#share");
    await page.waitForFunction(() => location.hash);
    assert.match(await sourceOf(await open(t, await page.evaluate(() => location.hash))), /\*= 20;/);
  });

  it("stops an endless kernel, and keeps what it printed", async (t) => {
    const source = 'kernel void k(global int *out) { printf("began"); while (out[0] == 0) out[1]++; }';
    const page = await openTab(
      t,
      site.url +
        sketchLink({
          source,
          steps: [{ kernel: "k", global: "1" }],
          buffers: [{ name: "out", length: "2" }],
        }),
    );
    await page.waitForSelector("#printed");
    await page.click("#stop");
    assert.deepEqual([await text(page, "#status"), await text(page, "#printed")], ["Stopped", "began"]);
  });
});
