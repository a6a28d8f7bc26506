// Runs a checkout of KhronosGroup/WebCL-conformance in headless Chromium, with `strict` and its strict mode.

import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { launchChromium, serveWithPolyfill } from "../support/chromium.mjs";
import { fail, filesUnder } from "../support/tools.mjs";

const PATIENCE_MS = 180_000;
const { values, positionals } = parseArgs({
  options: { device: { type: "string", default: "gpu" }, only: { type: "string", default: "" } },
  allowPositionals: true,
});
if (positionals.length !== 1 || !["gpu", "cpu"].includes(values.device)) {
  fail("usage: node tests/conformance/run.mjs CHECKOUT [--device gpu|cpu] [--only PATTERN]");
}
const suite = resolve(positionals[0]);
const exceptions = JSON.parse(readFileSync(new URL("exceptions.json", import.meta.url)));

/** Runs in each page, before its own scripts. */
function harness() {
  const results = { passed: 0, failures: [] };
  window.webclTestHarness = {
    results,
    reportResults: (_, ok, message) => (ok ? results.passed++ : results.failures.push(String(message))),
    getPage() {},
    notifyFinished() {},
  };
  const settings = CLGlobalVariables.getInstance();
  settings.setStrictFlag(true);
  settings.setwebCLDevicesIndex([0]);
}

// Device 0 is the default one. With the CPU device chosen, it is the only one.
const options = JSON.stringify({ strict: true, gpu: values.device === "cpu" ? null : undefined });
const server = await serveWithPolyfill(
  (path) => readFile(join(suite, path)),
  `<script src="/resources/cl_global.js"></script><script>WEBCL_OPTIONS = ${options}; (${harness})()</script>`,
);
const browser = await launchChromium();

async function runPage(path) {
  const page = await browser.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(`uncaught: ${error.name}: ${error.message}`));
  try {
    await page.goto(`${server.origin}/${path}`, { timeout: PATIENCE_MS });
    const isComplete = () => document.getElementById("console")?.textContent.includes("TEST COMPLETE");
    await page
      .waitForFunction(isComplete, null, { timeout: problems.length > 0 ? 3000 : PATIENCE_MS, polling: 100 })
      .catch(() => problems.push("the page did not complete"));
    const type = await page.evaluate(() =>
      webcl.getPlatforms()[0].getDevices()[0].getInfo(webcl.DEVICE_TYPE),
    );
    if (type !== { cpu: 2, gpu: 4 }[values.device]) problems.push("the page ran on another device");
    const { passed, failures } = await page.evaluate(() => webclTestHarness.results);
    return { passed, failures: [...failures, ...problems] };
  } catch (error) {
    return { passed: 0, failures: [...problems, error.message] };
  } finally {
    await page.close();
  }
}

const total = { pages: 0, passed: 0, excepted: 0, failed: 0 };
for (const file of filesUnder(join(suite, "conformance"), /\.html$/)) {
  const path = relative(suite, file);
  if (!path.match(values.only)) continue;
  const { passed, failures } = await runPage(path);
  const listed = exceptions.filter(({ page }) => path.match(page));
  const failed = failures.filter((message) => !listed.some(({ assertion }) => message.match(assertion)));
  if (passed + failures.length === 0) failed.push("the page asserted nothing");
  const counts = {
    pages: 1,
    passed,
    excepted: Math.max(failures.length - failed.length, 0),
    failed: failed.length,
  };
  for (const key in total) total[key] += counts[key];
  console.log(
    [`${path}: ${passed} passed, ${counts.excepted} excepted, ${failed.length} failed`, ...failed].join(
      "\n    ",
    ),
  );
}
await browser.close();
server.close();
console.log(
  Object.entries(total)
    .map(([name, count]) => `${count} ${name}`)
    .join(", "),
);
process.exitCode = total.failed > 0 || total.pages === 0 ? 1 : 0;
