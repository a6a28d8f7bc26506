// The editor, the themes, the layout and the keyboard.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, it } from "node:test";
import axe from "axe-core";
import { describe as describeSource } from "webcl-wgpu";
import { root } from "../../support/tools.mjs";
import {
  button,
  cells,
  enter,
  field,
  load,
  open,
  paste,
  pick,
  pixels,
  ran,
  reload,
  sourceOf,
  text,
  texts,
  type,
  verdict,
} from "./chromium.mjs";

const BLANK = { device: "cpu", source: "kernel void k(void) {}" };
/** This brings out most kinds of control and of message. */
const BUSY = {
  source: `typedef struct { int a; float2 b; } P;
kernel void k(global double *x, global int *y, P p, float by, read_only image2d_t in, sampler_t s, local int *room) {
  x[get_global_id(0) + 1] *= by;
  if (get_global_id(0) == 0) printf("one\\n");
}`,
  steps: [
    { kernel: "k", args: [{ name: "by", from: "slider" }] },
    { kernel: "k", global: "16" },
  ],
  buffers: [
    { name: "y", fill: "values", values: "1 2" },
    { name: "x", length: "16" },
  ],
};

const brightness = (page, selector, property) =>
  page
    .locator(selector)
    .first()
    .evaluate((element, name) => Number(getComputedStyle(element)[name].match(/[\d.]+/g)[1]), property);

async function violations(page) {
  await page.evaluate(axe.source);
  const found = await page.evaluate(() => window.axe.run());
  return found.violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`),
  );
}

describe("the playground's editor", () => {
  it("underlines an error as it is typed, leads to it, marks guards, and links lines to the WGSL", async (t) => {
    const page = await open(t, BLANK);
    await type(page, "kernel void k(global int *p) {\n  /* 😀 */ p[0] = misspelt;\n}");
    await page.locator("#diagnostics .error", { hasText: "Line 2" }).click();
    assert.equal(await text(page, ".cm-lintRange-error"), "misspelt");
    await page.keyboard.type("1");
    assert.match(await sourceOf(page), /p\[0\] = 1;/);
    assert.equal(await text(page, "#diagnostics"), "");

    await paste(
      page,
      "kernel void k(global int *p, global int *q) {\n  int far = q[0];\n  p[far] = 1234;\n}",
    );
    await page.locator(".cm-lintRange-hint", { hasText: "far" }).hover();
    await page.locator(".cm-tooltip-lint", { hasText: "Guarded: " }).waitFor();
    assert.match((await texts(page, "#wgsl .cm-linked")).at(-1), /1234/);
  });

  it("offers build options to a program that needs them, and names a wrong one", async (t) => {
    const page = await open(t, {
      device: "cpu",
      source: "kernel void k(global int *out) { out[get_global_id(0)] = N; }",
    });
    assert.match(await text(page, "#problem"), /The source has errors/);
    assert.match(await enter(page, "Build options", "-nonsense"), /-nonsense/);
    assert.equal(await enter(page, "Build options", "-D N=2"), "");
    assert.deepEqual(await cells(page), Array(1024).fill(2));
  });

  it("completes and explains built-ins", async (t) => {
    const page = await open(t, BLANK);
    await field(page, "OpenCL C source").press("ControlOrMeta+a");
    await page.keyboard.type("get_local_i");
    await page.locator(".cm-completionLabel", { hasText: "get_local_id" }).click();
    assert.equal(await sourceOf(page), "get_local_id");
    await page.locator("#source .cm-line").hover({ position: { x: 30, y: 8 } });
    await page.locator(".cm-builtin", { hasText: "size_t get_local_id(uint dimension)" }).waitFor();
  });

  it("offers only built-ins that the compiler knows", async () => {
    const table = await readFile(join(root, "www/src/editor/builtins.txt"), "utf8");
    const patterns = table
      .trim()
      .split("\n")
      .map((line) =>
        line
          .split(" | ")[0]
          .replace(/\(.*/, "")
          .split(/ (?=\S+$)/)
          .at(-1),
      );
    const names = execFileSync("bash", ["-c", `echo ${patterns.join(" ")} no_such_name`], {
      encoding: "utf8",
    })
      .trim()
      .split(" ");
    const unknown = [];
    for (const name of names) {
      const source = `void f(void) { ${name}${/^[A-Z]/.test(name) ? "" : "()"}; }`;
      const { diagnostics } = await describeSource(source, { buildOptions: "-cl-std=CL3.0" });
      if (diagnostics.some(({ code }) => code.includes("undeclared"))) unknown.push(name);
    }
    assert.deepEqual(unknown, ["no_such_name"]);
  });
});

describe("the playground's page", () => {
  it("switches its theme, keeps it, and has a legible Find in the dark", async (t) => {
    const page = await open(t, BLANK, { colorScheme: "light" });
    assert.ok((await brightness(page, "body", "backgroundColor")) > 200);
    await page.click("#theme");
    await reload(page);
    assert.ok((await brightness(page, "body", "backgroundColor")) < 50);
    await field(page, "OpenCL C source").press("ControlOrMeta+f");
    for (const selector of [".cm-textfield", ".cm-button"]) {
      assert.ok(
        (await brightness(page, selector, "color")) > 200 &&
          (await brightness(page, selector, "backgroundColor")) < 50,
      );
      assert.equal(
        await page
          .locator(selector)
          .first()
          .evaluate((element) => getComputedStyle(element).backgroundImage),
        "none",
      );
    }
  });

  it("fits a phone, and passes axe in both themes at both widths", async (t) => {
    const page = await open(t, BUSY);
    await verdict(page);
    await page.click("#compare");
    await page.waitForSelector("#comparison");
    await field(page, "OpenCL C source").press("ControlOrMeta+f");
    const states = [
      () => page.waitForSelector("#table"),
      () =>
        field(page, "Show as")
          .selectOption("plot")
          .then(() => page.waitForSelector(".u-legend")),
      () => pick(page, "Julia set").then(() => verdict(page)),
      () => load(page, { source: "oops" }).then(() => button(page, "Export").click()),
    ];
    for (const reach of states) {
      await reach();
      for (const [colorScheme, width] of [
        ["light", 1400],
        ["dark", 1400],
        ["dark", 360],
        ["light", 360],
      ]) {
        await page.emulateMedia({ colorScheme });
        await page.setViewportSize({ width, height: 800 });
        await page.waitForSelector(`html[data-theme=${colorScheme}]`);
        assert.deepEqual(await violations(page), [], `${colorScheme}, ${width} wide`);
        const clipped = await page.evaluate(() =>
          [...document.querySelectorAll("button, select, input, textarea")]
            .filter((control) => control.checkVisibility())
            .filter(
              (control) => control.getBoundingClientRect().right > innerWidth || control.offsetWidth < 12,
            )
            .map((control) => control.outerHTML),
        );
        assert.deepEqual(
          [clipped, await page.evaluate(() => document.documentElement.scrollWidth)],
          [[], width],
        );
      }
    }
  });

  it("can be used by keyboard alone, the mouse and files included", async (t) => {
    const source =
      "kernel void k(global uchar4 *out, float2 mouse) { out[get_global_id(1) * 20 + get_global_id(0)] = round(mouse.x); }";
    const page = await open(t, { source, steps: [{ kernel: "k", global: "20 x 2" }] });
    await verdict(page);
    const controls = "button:enabled, select, input:not([hidden]), canvas, .cm-content";
    for (let presses = 0; presses < 60; presses++) {
      await page.keyboard.press("Tab");
      await page.evaluate(() => document.activeElement.classList.add("reached"));
    }
    assert.deepEqual(
      await page
        .locator(`:is(${controls}):not(.reached):visible`)
        .evaluateAll((all) => all.map((each) => each.outerHTML)),
      [],
    );
    await ran(page, () => page.locator("#picture").press("ArrowRight"));
    assert.equal((await pixels(page))[0], 11);
    await Promise.all([page.waitForEvent("download"), page.locator("#save").press("Enter")]);
    await Promise.all([page.waitForEvent("filechooser"), button(page, "Open").press("Enter")]);
  });
});
