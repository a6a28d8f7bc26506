// A result is right, or the page says why it may not be.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import {
  button,
  cells,
  choose,
  enter,
  field,
  load,
  open,
  outcome,
  paste,
  ran,
  range,
  shownIn,
  text,
  texts,
  type,
  verdict,
} from "./chromium.mjs";

const CLEAN = "No access was out of range, and there was no race.";
const COUNT =
  "kernel void k(global int *out) { out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = 1; }";

describe("the playground's results", () => {
  it("show every guess of a pasted matrix product, and report its stray accesses unasked", async (t) => {
    const page = await open(t);
    const product = `kernel void mul(int M, int N, int K, global const float *A, global const float *B, global float *C) {
      int row = get_global_id(1), column = get_global_id(0);
      float sum = 0;
      for (int k = 0; k < K; k++) sum += A[row * K + k] * B[k * N + column];
      C[row * N + column] = sum; }`;
    assert.equal(await paste(page, product), "");
    assert.match(
      await text(page, "#guesses"),
      /mul runs 256 × 256 work-items; M = 256; N = 256; K = 256; A has 256 × 256 elements, of range/,
    );
    assert.equal(await text(page, '[aria-label="Value of K"]'), "256");
    await enter(page, "Global size of mul", "2 x 2");
    assert.deepEqual([await cells(page), await verdict(page)], [[2, 3, 6, 11], CLEAN]);

    await choose(page, "Source of K", "value");
    await enter(page, "Value of K", "3");
    assert.equal(await verdict(page), "The result may be wrong:");
    assert.match(
      await text(page, "#result-panel #findings"),
      /Line 4, out-of-range.*`A`.*Line 4, out-of-range.*`B`/s,
    );
    await enter(page, "Global size of mul", "4");
    assert.match(await text(page, ".doubt"), /asks for ids in 2 dimensions, but its global size has 1/);
  });

  it("take sizes as people write them, and refuse those that could mean two things", async (t) => {
    const page = await open(t, { device: "cpu", source: COUNT });
    const sizes = {
      "1,024": "1024",
      "1 000": "1000",
      "2,048 x 2": "2048 × 2",
      "512, 384": "512 × 384",
      "16,8": "16 × 8",
      "0x10": "16",
    };
    for (const [typed, meant] of Object.entries(sizes)) {
      assert.equal(await enter(page, "Global size of k", typed), "");
      assert.equal(await shownIn(page, "Length of out"), meant);
    }
    const faults = {
      "16,384": /could be 16384 or 16 × 384/,
      1.024: /not a whole number/,
      0: /from 1 to/,
      "1e9": /at most 1024 MB/,
    };
    for (const [typed, fault] of Object.entries(faults))
      assert.match(await enter(page, "Global size of k", typed), fault);

    await load(page, {
      device: "cpu",
      source: "kernel void k(global long *out, uchar c, float f, long l) { *out = l + c; }",
      steps: [{ kernel: "k", global: "1" }],
    });
    assert.match(await enter(page, "Value of f", "1,5"), /Value of f: “1,5” is 2 numbers/);
    assert.match(await enter(page, "Value of f", "1e39"), /too large for float/);
    assert.match(await enter(page, "Value of c", "256"), /does not fit in uchar/);
    assert.equal(await field(page, "Value of c").getAttribute("aria-invalid"), "true");
    await enter(page, "Value of f", "2.5f");
    await enter(page, "Value of c", "0xff");
    await enter(page, "Value of l", "9007199254740993");
    assert.deepEqual(await texts(page, "#table td"), ["9007199254741248"]);
  });

  it("follow a slider from fresh buffers, with the value that it shows", async (t) => {
    const args = [{ name: "by", from: "slider", value: "150" }];
    const page = await open(t, {
      source: "kernel void k(global int *x, int by) { x[get_global_id(0)] += by; }",
      steps: [{ kernel: "k", global: "2", args }],
    });
    const seen = async () => [
      await field(page, "by").inputValue(),
      await shownIn(page, "Value of by"),
      await cells(page),
    ];
    assert.deepEqual(await seen(), ["150", "150", [150, 151]]);
    await ran(page, () => field(page, "by").press("ArrowLeft"));
    assert.deepEqual(await seen(), ["149", "149", [149, 150]]);
    await enter(page, "Least by", "2.5");
    await ran(page, () => field(page, "by").press("Home"));
    assert.deepEqual(await seen(), ["3", "3", [3, 4]]);
  });

  it("are marked once the sketch changes, and go with their messages when a run fails", async (t) => {
    const page = await open(t, {
      device: "cpu",
      source: 'kernel void k(global int *old) { old[-1] = 1; if (!get_global_id(0)) printf("<b>hi</b>"); }',
    });
    assert.equal(await text(page, "#printed"), "<b>hi</b>");
    await verdict(page);
    await type(page, "kernel void other(global float *fresh) { *fresh = 1; }");
    await field(page, "Length of fresh").waitFor();
    assert.match(await text(page, "#outdated"), /has changed since this result/);
    assert.deepEqual(
      [await shownIn(page, "Buffer to show"), await texts(page, ".cm-lintRange-error")],
      ["old", []],
    );
    assert.match(await enter(page, "Local size of other", "4096"), /4096/);
    assert.deepEqual(await texts(page, "#table, #printed, #findings, #save"), []);
    await field(page, "Local size of other").fill("");
    assert.equal(await text(page, "#problem"), "");
  });

  it("go on through a paste during an animation, with no false error", async (t) => {
    const source =
      "kernel void k(global float2 *out, float time, int frame) { out[0] += (float2)(time, 1); }";
    const page = await open(t, { source, steps: [{ kernel: "k", global: "1" }] });
    assert.deepEqual(await cells(page), [0, 1]);
    await page.click("#play");
    await type(page, "kernel void other(global int *y, short s) { y[get_global_id(0)] = s; }");
    await field(page, "Value of s").waitFor();
    const [, frames] = await cells(page);
    await page.waitForFunction((least) => document.querySelectorAll("td")[1].textContent > least, frames + 2);
    assert.equal(await text(page, "#problem"), "");
    await page.click("#run");
    await field(page, "The values of y").waitFor();
    assert.deepEqual([(await cells(page))[0], await text(page, "#play")], [1, "Play"]);
  });

  it("report a stray access that only a later frame makes", async (t) => {
    const source = "kernel void k(global int *x, int frame) { x[min(x[0], 1)] = frame + 1; }";
    const page = await open(t, { source, steps: [{ kernel: "k", global: "1" }] });
    assert.match(await verdict(page), /^In the frames checked, no access/);
    await page.click("#play");
    await page.locator("#findings", { hasText: "4 bytes past its end" }).waitFor();
    assert.equal((await texts(page, "#findings li")).length, 1);
  });

  it("report a race on the GPU once, wrapped, and as a way to its line", async (t) => {
    const source =
      "kernel void k(global int *a_total_with_a_very_long_name_that_goes_on_and_on_and_on_and_on) {\n\n  a_total_with_a_very_long_name_that_goes_on_and_on_and_on_and_on[0] += get_global_id(0); }";
    const page = await open(t, { source, checksRaces: true, steps: [{ kernel: "k", repeats: "5" }] });
    await verdict(page);
    assert.match(await text(page, "#status"), /^GPU/);
    const findings = await texts(page, "#findings li");
    assert.match(findings[0], /^Line 3, data-race/);
    assert.equal(findings.length, 1);
    assert.ok(
      await page.locator("#remarks").evaluate(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth),
    );
    await page.click("#findings button");
    assert.match(await text(page, "#source .cm-activeLine"), /\+= get_global_id/);
  });

  it("are checked on the GPU, and say so, if the CPU cannot finish", async (t) => {
    // In a browser, only the CPU device has this extension.
    const source = `kernel void k(global int *out) {
      #ifdef cl_khr_int64_base_atomics
      while (out[0] == 0) out[1]++;
      #endif
      out[N] = 1; }`;
    const sketch = {
      source,
      budget: "0.3",
      steps: [{ kernel: "k", global: "1" }],
      buffers: [{ name: "out", length: "2" }],
    };
    const page = await open(t, { ...sketch, options: "-D N=1" });
    assert.match(
      await verdict(page),
      /^No access was out of range\. The run is too large for a quick check of races/,
    );
    await enter(page, "Build options", "-D N=2");
    assert.equal(await verdict(page), "The result may be wrong:");
  });

  it("have only the diagnostics of their own device", async (t) => {
    const page = await open(t, { source: "kernel void k(global double *x) { x[get_global_id(0)] *= 3; }" });
    assert.match(await text(page, "#diagnostics"), /software-doubles/);
    await choose(page, "Device", "cpu");
    assert.equal(await text(page, "#diagnostics"), "");
    assert.equal(await paste(page, "kernel void k(global long *out) { atom_add(out, 1L << 32); }"), "");
    assert.deepEqual([(await cells(page))[0], await text(page, "#diagnostics")], [2 ** 42, ""]);
  });

  it("keep what an endless kernel printed, when it is stopped or spends the budget in the form", async (t) => {
    const source = 'kernel void k(global int *out) { printf("began\\n"); while (out[0] == 0) out[1]++; }';
    const page = await open(t, {
      source,
      budget: "0.2",
      steps: [{ kernel: "k", global: "1" }],
      buffers: [{ name: "out", length: "2" }],
    });
    for (const device of ["gpu", "cpu"]) {
      await field(page, "Budget in seconds").fill("0.3");
      assert.match(
        await choose(page, "Device", device),
        /stopped in the loop at source\.cl:1.*budget of 0\.3 s.*raise the `budget`/,
      );
      assert.equal(await text(page, "#printed"), "began\n");
      await field(page, "Budget in seconds").fill("Infinity");
      await page.keyboard.press("Enter");
      await page.locator('#result-panel:has([data-status="running"]) #printed').waitFor();
      await page.click("#stop");
      assert.deepEqual([await text(page, "#status"), await text(page, "#printed")], ["Stopped", "began\n"]);
    }
    assert.equal(await paste(page, "kernel void k(global int *out) { out[0] = 5; }"), "");
    assert.deepEqual(await cells(page), [5, 0]);
  });

  it("leave the page alive through endless repeats, a flood of text and huge signatures", async (t) => {
    const page = await open(t, {
      device: "cpu",
      source: 'kernel void k(int round) { printf("%4000d\\n", round); }',
      steps: [{ kernel: "k", global: "8" }],
    });
    await field(page, "Rounds").fill("4,000,000,000");
    await page.keyboard.press("Enter");
    await page.getByText("Only the end of the output is kept.").waitFor();
    await page.click("#stop");
    assert.equal(await enter(page, "Rounds", "1"), "");
    assert.equal((await text(page, "#printed")).length, 8 * 4001);
    const huge = "typedef struct { char bytes[1 << 27]; } Huge; kernel void k(global Huge *one) {}";
    assert.match(await paste(page, huge), /takes no type of over 1 MB/);
    const many = `kernel void k(${range(3000).map((index) => `int a${index}`)}) {}`;
    assert.match(await load(page, { source: many }), /at most 2048 arguments/);
  });
});

describe("the playground's steps", () => {
  it("run in order, with repeats and rounds, on the buffers that they name", async (t) => {
    const source = `kernel void add(global const int *from, global int *to, int by) { to[get_global_id(0)] = from[get_global_id(0)] + by; }
      kernel void digits(global int *to, int i) { to[get_global_id(0)] = to[get_global_id(0)] * 10 + i; }`;
    const page = await open(t, { source, steps: [{ kernel: "add", global: "2" }] });
    await ran(page, () => button(page, "Add a step").click());
    await enter(page, "Global size of step 2", "2");
    await choose(page, "Source of i in step 2", "repeat");
    await enter(page, "Repeats of step 2", "3");
    assert.deepEqual(await cells(page), [1012, 2012]);
    await enter(page, "Buffer for from in step 1", "to");
    await choose(page, "Contents of to", "zeros");
    await enter(page, "Rounds", "2");
    assert.deepEqual(await cells(page), [1013012, 1013012]);
    await ran(page, () => button(page, "Move step 2 up").click());
    assert.deepEqual(await cells(page), [13013, 13013]);
    await ran(page, () => button(page, "Remove step 1").click());
    assert.deepEqual(await cells(page), [2, 2]);
  });

  it("keep apart arguments of one name and different types", async (t) => {
    const source = `kernel void a(global int *out, int v) { out[get_global_id(0)] = v; }
      kernel void b(global float *out, float v) { out[get_global_id(0)] = v; }`;
    const step = (kernel, value) => ({ kernel, global: "2", args: [{ name: "v", value }] });
    const page = await open(t, { device: "cpu", source, steps: [step("a", "3"), step("b", "0.5")] });
    assert.deepEqual([await shownIn(page, "Buffer to show"), await cells(page)], ["out_2", [0.5, 0.5]]);
    await field(page, "Buffer to show").selectOption("out");
    await field(page, "The values of out").waitFor();
    assert.deepEqual(await cells(page), [3, 3]);
  });

  it("are timed and compared on both devices with one click", async (t) => {
    // In a browser, only the CPU device has this extension.
    const source = `kernel void k(global int *same, global float *other) {
      same[get_global_id(0)] = 1;
      #ifdef cl_khr_int64_base_atomics
      if (get_global_id(0) == 5) other[5] += 0.25f;
      #endif
      }`;
    const page = await open(t, { source, steps: [{ kernel: "k" }, { kernel: "k" }] });
    assert.match(await text(page, "#status"), /^GPU (under )?[\d.]+ ms$/);
    await page.click("#compare");
    await page.waitForSelector("#comparison");
    assert.deepEqual(await texts(page, "#comparison p"), [
      "same: all 1024 numbers are the same.",
      "other: 1 of 1024 numbers differ, most by 0.5 in element 5.",
    ]);
    assert.deepEqual(await texts(page, "#comparison tbody th"), ["Whole run", "1. k, once", "2. k, once"]);
    assert.match(await text(page, "#comparison td"), /^((under )?[\d.]+ ms\n?){6}$/);
  });
});

describe("the playground's tables and plots", () => {
  it("show structs by member, which are also typed by name", async (t) => {
    const source = `typedef struct { char tag; struct { float2 at; } inner; ulong big; half h; } Item;
      kernel void k(global Item *out, Item given) { out[get_global_id(0)] = given; out[get_global_id(0)].tag += get_global_id(0); }`;
    const page = await open(t, { source, steps: [{ kernel: "k", global: "2" }] });
    const members = { tag: "-3", "inner.at": "0.1, 2", big: "18446744073709551615", h: "1.5" };
    for (const [name, value] of Object.entries(members)) await enter(page, `Member ${name} of given`, value);
    assert.deepEqual(await texts(page, "#table thead th"), [
      "Index",
      "tag",
      "inner.at[0]",
      "inner.at[1]",
      "big",
      "h",
    ]);
    assert.deepEqual((await texts(page, "#table td")).slice(5), [
      "-2",
      "0.1",
      "2",
      "18446744073709551615",
      "1.5",
    ]);
  });

  it("have the array's rows or any width, and reach its last value", async (t) => {
    const page = await open(t, {
      device: "cpu",
      source: "kernel void k(global int *x) { x[get_global_id(1)] += 0; }",
      steps: [{ kernel: "k", global: "5 x 1000" }],
    });
    const width = () => page.locator("#table tbody tr:first-child td").count();
    assert.equal(await width(), 5);
    await button(page, "Next").click();
    await page.getByText("Elements 1020 to 2039 of 5 × 1000").waitFor();
    await field(page, "Elements in a row").fill("7");
    await field(page, "First element to show").fill("4,990");
    await page.getByText("Elements 4984 to 4999").waitFor();
    assert.deepEqual([await width(), await cells(page)], [7, range(16).map((at) => 4984 + at)]);
  });

  it("label a plot, leave gaps for NaN, and survive any range", async (t) => {
    const page = await open(t, {
      device: "cpu",
      source: "kernel void k(global double *x) {}",
      buffers: [{ name: "x", fill: "values", values: "1 1 nan 1 1", view: "plot" }],
    });
    assert.equal(await text(page, "figcaption"), "x runs from 1 to 1. Gaps are NaN or infinite: 1 in all.");
    await page.locator(".u-legend", { hasText: /Element.*x/ }).waitFor();
    const hasLineAt = (share) =>
      page.evaluate((along) => {
        const canvas = document.querySelector("#plot canvas");
        const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = document.querySelector(".u-over");
        const { data } = canvas
          .getContext("2d")
          .getImageData(offsetLeft + along * offsetWidth, offsetTop, 1, offsetHeight);
        return data.some((blue, at) => at % 4 === 2 && blue > data[at - 2] + 80);
      }, share);
    assert.deepEqual(
      [await hasLineAt(0.12), await hasLineAt(0.4), await hasLineAt(0.6), await hasLineAt(0.88)],
      [true, false, false, true],
    );
    const ranges = {
      "-1.7e308 1.7e308": "-1.7e+308 to 1.7e+308",
      "5e-324 1e-323": "5e-324 to 1e-323",
      "1 1.0000000000000002": "1 to 1",
    };
    for (const [values, shown] of Object.entries(ranges)) {
      await outcome(page, async () => {
        await field(page, "Values of x").fill(values);
        await page.keyboard.press("Control+Enter");
      });
      assert.equal(await text(page, "figcaption"), `x runs from ${shown}.`);
    }
  });
});
