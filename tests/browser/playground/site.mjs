// The playground, built and served as `npm start` does, and what can be read from its page in any browser.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { build } from "vite";
import { serve } from "../../support/chromium.mjs";
import { root } from "../../support/tools.mjs";

/** `edit(path, bytes)` may change what is served. The site is in a folder, since it must work from any path. */
export async function serveSite(edit = (_, bytes) => bytes) {
  await build({ root: join(root, "www"), logLevel: "error" });
  const server = await serve(async (path) => edit(path, await readFile(join(root, "www", path))));
  return { ...server, url: `${server.origin}/dist/index.html` };
}

export const range = (length) => Array.from({ length }, (_, index) => index);
export const link = (json) => `#${deflateSync(JSON.stringify(json)).toString("base64url")}`;
export const sketchLink = (sketch) => link({ version: 2, ...sketch });

export const texts = (page, selector) =>
  page.evaluate((all) => [...document.querySelectorAll(all)].map((each) => each.textContent), selector);
export const text = async (page, selector) => (await texts(page, selector)).join("\n");
export const cells = async (page) => (await texts(page, "#table td")).map(Number);
export const sourceOf = (page) => text(page, "#source .cm-line");

/** Does something that starts a run or a frame, waits for its end, and gives its problem. */
export async function outcome(page, start) {
  await page.evaluate(() => {
    window.outcomesBefore = document.getElementById("status").dataset.outcomes;
  });
  await start();
  await page.waitForFunction(() => {
    const { status, outcomes } = document.getElementById("status")?.dataset ?? {};
    return status && status !== "running" && outcomes !== window.outcomesBefore;
  });
  return text(page, "#problem");
}

/** Waits for the check of the result, and gives what it says. */
export async function verdict(page) {
  await page.waitForSelector('#verdict[aria-busy="false"]');
  return text(page, "#verdict");
}

export async function pixels(page) {
  const bytes = await page.evaluate(() => {
    const canvas = document.getElementById("picture");
    const drawing = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    drawing.drawImage(canvas, 0, 0);
    const { data } = drawing.getImageData(0, 0, canvas.width, canvas.height);
    return btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(""));
  });
  return Buffer.from(bytes, "base64");
}

/** Drops files, each with a `name` and its `bytes`, on an element. */
export function drop(page, selector, ...files) {
  const encoded = files.map(({ name, bytes }) => ({ name, base64: Buffer.from(bytes).toString("base64") }));
  return page.evaluate(
    ([target, all]) => {
      const dataTransfer = new DataTransfer();
      for (const { name, base64 } of all) {
        const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
        dataTransfer.items.add(new File([bytes], name, { type: name.endsWith(".png") ? "image/png" : "" }));
      }
      const event = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
      document.querySelector(target).dispatchEvent(event);
    },
    [selector, encoded],
  );
}
