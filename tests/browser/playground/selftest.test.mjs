// The self-test page. It is also what runs the cases in Firefox, and on the CPU device in Chromium.

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "node:test";
import axe from "axe-core";
import { launchFirefox } from "../../support/firefox.mjs";
import { filesUnder, root } from "../../support/tools.mjs";
import { open, patchWorkers, site, text } from "./chromium.mjs";

const COUNT = filesUnder(join(root, "tests/cases"), /\.cl$/).length;
const reportOf = (page) => page.evaluate(() => document.getElementById("report").value);

async function run(page, device) {
  await page.click(`#${device}`);
  await page.waitForSelector('#status[aria-busy="false"]', { timeout: 0 });
  return reportOf(page);
}

function assertAllPassed(report) {
  assert.ok(report.includes(`\n${COUNT} passed, 0 failed\n`), report);
  const rates = [...report.matchAll(/^[\w ]+: ([\d.]+) \D+$/gm)].map(([, rate]) => Number(rate));
  assert.equal(rates.filter((rate) => rate > 0).length, 4, report);
}

/** Follows the playground's link, in a Chromium with no WebGPU. The test fails if the page asks for any other site. */
async function openFromPlayground(t) {
  const sketch = { device: "cpu", source: "kernel void k() {}" };
  const page = await open(t, sketch, { permissions: ["clipboard-read", "clipboard-write"] });
  await page.getByRole("link", { name: "Self-test" }).click();
  await page.waitForSelector("#report");
  return page;
}

describe("the self-test page", { timeout: 900_000 }, () => {
  it("passes on the GPU in Firefox", async (t) => {
    const browser = await launchFirefox();
    t.after(() => browser.close());
    const page = await browser.newPage();
    await page.goto(new URL("selftest/index.html", site.url).href);
    const report = await run(page, "gpu");
    assert.match(report, /^Browser: .*Firefox.*\nDevice: WebGPU/m);
    assertAllPassed(report);
  });

  it("passes on the CPU device in Chromium, copies its report, and passes axe", async (t) => {
    const page = await openFromPlayground(t);
    const report = await run(page, "cpu");
    assertAllPassed(report);
    await page.click("#copy");
    await page.getByText("Copied.").waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), report);
    await page.evaluate(axe.source);
    assert.deepEqual((await page.evaluate(() => window.axe.run())).violations, []);
  });

  it("says that there is no GPU", async (t) => {
    const page = await openFromPlayground(t);
    assert.match(await run(page, "gpu"), /Failed: .*no GPU adapter was found/);
  });

  it("reports a wrong result, and can be stopped", async (t) => {
    const page = await openFromPlayground(t);
    // Each buffer is then given other bytes, and each result is held to others.
    patchWorkers(t, () => {
      Uint8Array.from = (bytes) => new Uint8Array(bytes).map((byte) => byte ^ 1);
    });
    await page.click("#cpu");
    await page.waitForFunction(() => document.getElementById("report").value.includes("FAIL"));
    await page.click("#stop");
    assert.equal(await text(page, "#status"), "Stopped");
    assert.match(await reportOf(page), /^FAIL builtins\/.*\.cl\n {4}.*: argument \d+: \[\d+\] is .*, not /m);
  });
});
