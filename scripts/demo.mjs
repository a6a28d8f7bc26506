// Opens a WebCL page in headless Chromium with only the polyfill's script tag added, and shows what it does.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { launchChromium, serveWithPolyfill } from "../tests/support/chromium.mjs";
import { fail } from "../tests/support/tools.mjs";

const { values, positionals } = parseArgs({
  options: {
    run: { type: "string" },
    seconds: { type: "string", default: "3" },
    screenshot: { type: "string" },
    "no-webgpu": { type: "boolean" },
  },
  allowPositionals: true,
});
if (positionals.length !== 2) {
  fail(
    "usage: node scripts/demo.mjs SITE PAGE [--run SCRIPT] [--seconds N] [--screenshot FILE] [--no-webgpu]",
  );
}
const [site, path] = positionals;
const server = await serveWithPolyfill((file) => readFile(join(site, file)));
const browser = await launchChromium({ webgpu: !values["no-webgpu"] });
const page = await browser.newPage({ viewport: { width: 1000, height: 750 } });
page.setDefaultTimeout(300_000);
const reportError = (error) => {
  console.log(`uncaught: ${error.stack}`);
  process.exitCode = 1;
};
page.on("console", (message) => {
  if (!message.text().includes("GPU stall")) console.log(`console: ${message.text()}`);
});
page.on("pageerror", reportError);
page.on("dialog", (dialog) => {
  console.log(`dialog: ${dialog.message()}`);
  dialog.accept();
});

await page.goto(`${server.origin}/${path}`);
if (values.run) console.log("result:", await page.evaluate(values.run).catch(reportError));
await page.waitForTimeout(1000 * Number(values.seconds));
console.log(`text: ${(await page.innerText("body")).replace(/\s+/g, " ")}`);
if (values.screenshot) await page.screenshot({ path: values.screenshot });
await browser.close();
server.close();
