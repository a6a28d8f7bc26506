// Uses the playground in Chromium as a person would.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after } from "node:test";
import { launchChromium } from "../../support/chromium.mjs";
import { outcome, serveSite, sketchLink } from "./site.mjs";

export {
  cells,
  drop,
  link,
  outcome,
  pixels,
  range,
  sketchLink,
  sourceOf,
  text,
  texts,
  verdict,
} from "./site.mjs";

let workerPrologue = "";
export const site = await serveSite((path, bytes) =>
  path.includes(".worker") ? workerPrologue + bytes : bytes,
);
const [browser, plainBrowser] = await Promise.all([launchChromium(), launchChromium({ webgpu: false })]);
after(() => Promise.all([browser.close(), plainBrowser.close(), site.close()]));

/** Until the test ends, each worker runs this function first. */
export function patchWorkers(t, patch) {
  workerPrologue = `(${patch})();\n`;
  t.after(() => {
    workerPrologue = "";
  });
}

/**
 * Gives a browser profile of its own. With motion reduced, nothing plays by itself. The test fails if a page throws,
 * or asks for anything but the site.
 */
async function newProfile(t, { webgpu, ...options }) {
  const context = await (webgpu ? browser : plainBrowser).newContext({
    reducedMotion: "reduce",
    viewport: { width: 1400, height: 900 },
    ...options,
  });
  context.setDefaultTimeout(120_000);
  const faults = [];
  context.on("weberror", (fault) => faults.push(fault.error()));
  context.on("request", (request) => {
    if (!request.url().includes(site.origin) && !request.url().startsWith("file:"))
      faults.push(request.url());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return context;
}

/** Opens a tab, and waits for its first run to end. */
export async function openTab(context, fragment = "") {
  const page = await context.newPage();
  await page.goto(site.url + fragment);
  await page.waitForSelector('#status:not([data-status="running"])');
  return page;
}

/** Opens a sketch of format 2, or else a link's fragment, in a new profile. One for the CPU needs no WebGPU. */
export async function open(t, sketch = "", options = {}) {
  return openTab(
    await newProfile(t, { webgpu: sketch.device !== "cpu", ...options }),
    typeof sketch === "string" ? sketch : sketchLink(sketch),
  );
}

export const ran = async (page, start) => assert.equal(await outcome(page, start), "");
export const field = (page, label) => page.getByLabel(label, { exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const choose = (page, label, option) => outcome(page, () => field(page, label).selectOption(option));
export const pick = (page, label) => choose(page, "Sketch", { label });
export const follow = (page, fragment) => outcome(page, () => page.goto(site.url + fragment));
export const load = (page, sketch) => follow(page, sketchLink(sketch));

/** Gives a field's text or, if it is empty, its guess. */
export const shownIn = (page, label) =>
  field(page, label).evaluate((input) => input.value || input.placeholder);

/** Pastes over the whole source. */
export async function type(page, source) {
  const editor = field(page, "OpenCL C source");
  await editor.press("ControlOrMeta+a");
  await editor.evaluate((content, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    content.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, source);
}

export function paste(page, source) {
  return outcome(page, async () => {
    await type(page, source);
    await page.click("#run");
  });
}

export function enter(page, label, value) {
  return outcome(page, async () => {
    await field(page, label).fill(value);
    await page.keyboard.press("Enter");
  });
}

export async function reload(page) {
  await page.reload();
  await page.waitForSelector('#status:not([data-status="running"])');
}

export async function downloaded(page, start) {
  const [file] = await Promise.all([page.waitForEvent("download"), start()]);
  return readFile(await file.path());
}

export async function save(page, format) {
  await field(page, "Format to save in").selectOption(format);
  return downloaded(page, () => page.click("#save"));
}

export async function share(page) {
  await page.click("#share");
  await page.locator("#notice", { hasText: "The link is" }).waitFor();
  return new URL(page.url()).hash;
}
