// What each example must give, in any browser.

import assert from "node:assert/strict";
import { cells, pixels, range, text, verdict } from "./site.mjs";

function heatAfter(steps) {
  let rod = Array(64).fill(0);
  for (const _ of range(steps)) {
    rod = rod.map((own, at) => own + 0.25 * ((rod[at - 1] ?? 1) - 2 * own + (rod[at + 1] ?? 0.5)));
  }
  return rod;
}

async function plottedRange(page) {
  return (await text(page, "#plot figcaption"))
    .match(/from (\S+) to (\S+)\./)
    .slice(1)
    .map(Number);
}

/** Examples that are not here draw pictures. */
const NUMBERS = {
  async "First steps: a·x + y"(page) {
    assert.deepEqual(
      await cells(page),
      range(1024).map((i) => 3 * i),
    );
  },
  async printf(page) {
    const lines = (await text(page, "#printed")).trim().split("\n").sort();
    assert.deepEqual(
      lines,
      range(8).map((i) => `work-item ${i} is number ${i % 4} of group ${i >> 2}`),
    );
  },
  async Reduction(page) {
    assert.deepEqual(
      await cells(page),
      range(8).map((group) => 128 * 128 * group + 127 * 64),
    );
  },
  async "Histogram with atomics"(page) {
    const [least, most] = await plottedRange(page);
    // The density of the mean of four is 8/3 at its peak.
    assert.ok(least < 5 && Math.abs(most - (1024 * 8) / 3) < 150, `${least} to ${most}`);
  },
  async "Heat, in steps"(page) {
    const [least, most] = await plottedRange(page);
    const rod = heatAfter(400);
    assert.ok(
      Math.abs(least - Math.min(...rod)) < 1e-5 && Math.abs(most - rod[0]) < 1e-5,
      `${least} to ${most}`,
    );
  },
  async "Double precision"(page) {
    const numbers = await cells(page);
    assert.deepEqual([numbers[0], numbers[30]], [4 - 2 / 4 - 1 / 5 - 1 / 6, Math.PI]);
  },
  async "A bug for the sanitizer"(page) {
    assert.deepEqual(await cells(page), [0.25, ...range(15).slice(1), 11]);
    await verdict(page);
    assert.match(await text(page, "#findings"), /^Line 11.*weights.*Line 12.*signal/s);
    assert.match(await text(page, ".cm-lintRange-error"), /weights\[k\]/);
  },
};

/** `runOn(device)` runs the open example there. */
export async function checkExample(page, name, runOn) {
  const pictures = [];
  for (const device of ["gpu", "cpu"]) {
    assert.equal(await runOn(device), "", name);
    assert.match(await text(page, "#status"), new RegExp(`^${device.toUpperCase()} .* ms$`), name);
    if (NUMBERS[name]) await NUMBERS[name](page);
    else pictures.push(await pixels(page));
  }
  if (!name.includes("bug"))
    assert.match(await verdict(page), /no access was out of range, and there was no race/i, name);
  if (NUMBERS[name]) return;
  const [gpu, cpu] = pictures;
  const lit = cpu.filter((byte, at) => at % 4 < 3 && byte > 40);
  const unlike = cpu.filter((byte, at) => Math.abs(byte - gpu[at]) > 8);
  assert.ok(lit.length > 2500 && new Set(lit).size > 2, `${name} is blank`);
  assert.ok(unlike.length < lit.length / 20, `${name} has ${unlike.length} bytes that differ`);
}

export function checkExampleNames(names) {
  assert.ok(names.length >= 14 && Object.keys(NUMBERS).every((name) => names.includes(name)), names.join());
}
