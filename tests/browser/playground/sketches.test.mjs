// Nothing but deleting removes a user's work, and a link gives what its sender saw.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import {
  button,
  cells,
  choose,
  drop,
  enter,
  field,
  follow,
  link,
  load,
  open,
  openTab,
  paste,
  pick,
  pixels,
  ran,
  reload,
  share,
  shownIn,
  site,
  sketchLink,
  sourceOf,
  text,
  texts,
  type,
} from "./chromium.mjs";

const fill = (value) => `kernel void k(global int *out) { out[get_global_id(0)] = ${value}; }`;
const own = (page) => texts(page, '#sketches optgroup[label="Your sketches"] option');
const SMALL = { name: "Mine", source: fill(1), device: "cpu", steps: [{ kernel: "k", global: "2" }] };

function openWithDraft(t, value) {
  const origins = [{ origin: site.origin, localStorage: [{ name: "webcl-wgpu.draft", value }] }];
  return open(t, "", { webgpu: false, storageState: { cookies: [], origins } });
}

describe("the playground's sketches", () => {
  it("outlast examples, links, sliders, undoing and a reload, until they are deleted", async (t) => {
    const page = await open(t, SMALL);
    await type(page, `${fill(7)} // half a thought`);
    await pick(page, "Image filter");
    await field(page, "OpenCL C source").press("ControlOrMeta+z");
    await ran(page, () => field(page, "strength").press("End"));
    await load(page, { ...SMALL, source: fill(8) });
    await enter(page, "Global size of k", "3");
    await reload(page);
    assert.deepEqual(await cells(page), [8, 8, 8]);
    assert.deepEqual(await own(page), ["Mine 2", "Image filter, edited", "Mine"]);

    await pick(page, "Image filter, edited");
    assert.match(await sourceOf(page), /^\/\/ Inks/);
    await field(page, "Name of the sketch").fill("<b>Ink</b>");
    await pick(page, "Mine");
    assert.deepEqual([await sourceOf(page), await cells(page)], [`${fill(7)} // half a thought`, [7, 7]]);
    page.once("dialog", (dialog) => dialog.dismiss());
    await button(page, "Delete").click();
    assert.equal((await own(page)).length, 3);
    page.once("dialog", (dialog) => dialog.accept());
    await ran(page, () => button(page, "Delete").click());
    await ran(page, () => button(page, "New").click());
    assert.deepEqual(await own(page), ["Untitled", "<b>Ink</b>", "Mine 2"]);
  });

  it("are kept from both of two tabs that edit one", async (t) => {
    const first = await open(t, SMALL);
    await paste(first, fill(2));
    const second = await openTab(first.context());
    await paste(first, fill(3));
    await paste(second, fill(4));
    assert.match(
      await text(second, "#notice"),
      /Another tab changed “Mine”, so this one is saved as “Mine 2”/,
    );
    await pick(first, "Mine 2");
    await pick(second, "Mine");
    assert.deepEqual(
      [await cells(first), await cells(second)],
      [
        [4, 4],
        [3, 3],
      ],
    );
  });

  it("stay in the list, with a warning, when the storage is full", async (t) => {
    const page = await open(t, SMALL);
    await page.evaluate(() => {
      for (let size = 1 << 22, key = 0; size >= 1; key++) {
        try {
          localStorage.setItem(key, "x".repeat(size));
        } catch {
          size >>= 1;
        }
      }
    });
    await paste(page, fill(5));
    assert.match(await text(page, "#unsaved"), /storage is full/);
    await pick(page, "printf");
    await pick(page, "Mine");
    assert.deepEqual(await cells(page), [5, 5]);
  });

  it("keep a kernel's settings when it is switched, renamed, or replaced and brought back", async (t) => {
    const kernel = (name, value) =>
      `kernel void ${name}(global int *out, int by) { out[get_global_id(0)] = ${value}; }\n`;
    const page = await open(t, { device: "cpu", source: kernel("a", "by") + kernel("b", "-by") });
    await enter(page, "Global size of a", "2");
    await enter(page, "Value of by", "5");
    await choose(page, "Kernel", "b");
    await enter(page, "Global size of b", "3");
    assert.deepEqual(await cells(page), [-1, -1, -1]);
    await choose(page, "Kernel", "a");
    assert.deepEqual(await cells(page), [5, 5]);

    const renamed = kernel("b", "-by") + kernel("renamed", "by");
    await paste(page, renamed);
    assert.deepEqual([await shownIn(page, "Kernel"), await cells(page)], ["renamed", [5, 5]]);
    await paste(page, "kernel void other(global float *x) { x[get_global_id(0)] = 0; }");
    assert.equal(await shownIn(page, "Global size of other"), "1024");
    await paste(page, renamed);
    assert.deepEqual(await cells(page), [5, 5]);
    await choose(page, "Kernel", "b");
    assert.deepEqual(await cells(page), [-1, -1, -1]);
  });
});

describe("the playground's links", () => {
  it("give the sender's source, device, view and time, as text", async (t) => {
    const source = `// </script><img src=x onerror=alert(1)> é
kernel void k(global float *out, global float *other, float time, int prototype, int __proto__) {
out[get_global_id(0)] = 0; other[get_global_id(0)] = get_global_id(0) * prototype * __proto__ + time; }`;
    const sender = await open(t, { source });
    await choose(sender, "Device", "cpu");
    await enter(sender, "Value of prototype", "2");
    await enter(sender, "Value of __proto__", "3");
    await field(sender, "Buffer to show").selectOption("other");
    await field(sender, "The values of other").waitFor();
    await field(sender, "Elements in a row").fill("3");
    await field(sender, "First element to show").fill("1020");
    await sender.getByText("Elements 1020 to 1023").waitFor();
    await sender.click("#play");
    await sender.waitForFunction(() => document.querySelector("td").textContent > 6120.05);
    await sender.click("#play");
    await sender.waitForSelector("#stop:disabled");

    const receiver = await open(t, await share(sender), { reducedMotion: "no-preference" });
    assert.equal(await sourceOf(receiver), source);
    assert.equal(await text(receiver, "#table"), await text(sender, "#table"));
    assert.match(await text(receiver, "#status"), /^CPU/);
    assert.deepEqual(
      [await text(receiver, "#play"), await receiver.locator("img[src=x]").count()],
      ["Play", 0],
    );
  });

  it("name the files that they leave out, which a saved sketch keeps", async (t) => {
    const sender = await open(t, {
      device: "cpu",
      source: "kernel void k(global int *x) { x[get_global_id(0)]++; }",
    });
    const file = { name: "my data.csv", bytes: "1\n2\n" };
    await ran(sender, () => drop(sender, "main", file));
    const receiver = await open(t, await share(sender), { webgpu: false });
    assert.match(await text(sender, "#notice"), /holds no files, so send my data\.csv/);
    await reload(sender);
    assert.deepEqual(await cells(sender), [2, 3]);
    assert.match(await text(receiver, "#problem"), /Contents of x: choose the file my data\.csv/);
    await ran(receiver, () => drop(receiver, "main", file));
    assert.deepEqual(await cells(receiver), [2, 3]);
  });

  it("say in plain words that they are damaged, as drafts do, which stay as they are", async (t) => {
    const draft = '{"version":1,"source":"kernel vo';
    const page = await openWithDraft(t, draft);
    assert.equal(
      await text(page, "#notice"),
      "A saved sketch cannot be opened, and is left as it is: it is damaged.",
    );
    const damaged = [
      null,
      [],
      { version: 1, source: "", settings: null },
      { version: 2, source: 1 },
      { version: 2, source: "", steps: [{}] },
    ];
    const cases = [
      ...damaged.map((json) => [link(json), "it is damaged"]),
      [sketchLink(SMALL).slice(0, -9), "it is damaged or cut short"],
      ["#%é", "it is damaged or cut short"],
      [link({ version: 3 }), "it has format 3, and this playground reads formats up to 2"],
      [link("x".repeat(17 << 20)), "it holds over 16 MB"],
    ];
    for (const [fragment, cause] of cases) {
      await page.evaluate(
        (hash) =>
          new Promise((resolve) => {
            addEventListener("hashchange", () => setTimeout(resolve), { once: true });
            location.hash = hash;
          }),
        fragment,
      );
      await page.waitForSelector("#notice:not(:empty)");
      assert.equal(await text(page, "#notice"), `This link cannot be opened: ${cause}.`);
    }
    await paste(page, fill(1));
    assert.equal(await page.evaluate(() => localStorage.getItem("webcl-wgpu.draft")), draft);
  });
});

describe("format 1", () => {
  /** The released playground wrote these settings for this source. */
  const source = `typedef struct { char small; float scale; int2 pair; } P;
kernel void first(global int *a, local int *room, int by, P p) {
  room[get_local_id(0)] = by * N; barrier(CLK_LOCAL_MEM_FENCE);
  a[get_global_id(0)] += room[0] + get_local_id(0) * p.scale + p.small + p.pair.y; }
kernel void second(global const int *a, global int *out, int by, int width) {
  out[get_global_id(1) * width + get_global_id(0)] = a[get_global_id(0)] * by + get_global_id(1); }`;
  const settings = {
    kernel: "*",
    options: "-D N=10",
    sanitize: "on",
    "first.global": "4",
    "first.local": "2",
    "second.global": "4,100",
    "second.local": "",
    shown: "out",
    view: "table",
    "a.fill": "ones",
    "a.count": "",
    "room.count": "3",
    "by.from": "slider",
    "by.value": "3",
    "by.min": "2",
    "by.max": "5",
    "p.value": "7, 2.0, 0 -1",
    "out.fill": "zeros",
    "out.count": "4 x 100",
    "width.from": "width",
    "width.value": "1",
    "width.min": "0",
    "width.max": "100",
    device: "cpu",
  };
  const expected = (by) =>
    Array.from({ length: 400 }, (_, at) => (1 + 10 * by + (at % 2) * 2 + 7 - 1) * by + Math.floor(at / 4));

  it("opens whole from a link, with one slider for both kernels", async (t) => {
    const page = await open(t, link({ version: 1, source, settings }));
    assert.deepEqual(await cells(page), expected(3));
    assert.match(await text(page, "#status"), /^CPU/);
    assert.ok(await page.getByLabel("Check races").isChecked());
    assert.equal(await shownIn(page, "Length of room in step 1"), "3");
    await ran(page, () => page.getByRole("slider").press("End"));
    assert.deepEqual(await cells(page), expected(5));
  });

  it("opens whole from a draft that does not compile yet, and joins the sketches", async (t) => {
    const draft = JSON.stringify({ version: 1, source: `${source} oops`, settings });
    const page = await openWithDraft(t, draft);
    assert.match(await text(page, "#problem"), /The source has errors/);
    await paste(page, `${source} oops again`);
    await reload(page);
    await paste(page, source);
    await reload(page);
    assert.deepEqual([await own(page), await cells(page)], [["Draft"], expected(3)]);
  });

  it("keeps a chosen kernel, samplers, packed pixels and guesses for missing settings", async (t) => {
    const page = await open(
      t,
      link({
        version: 1,
        source: `kernel void unused(void) {}
        kernel void k(read_only image2d_t in, sampler_t s, global uint *out, float2 v) {
          out[get_global_id(0)] = 0x030200 + read_imagef(in, s, v).x * 255 + 0.5f; }`,
        settings: {
          kernel: "k",
          "k.global": "2, 1",
          "in.fill": "range",
          "s.addressing": "repeat",
          "s.filter": "linear",
          "v.value": "1.5 0.5",
          shown: "out",
          view: "picture",
        },
      }),
    );
    // The sample is halfway between the two pixels, whose reds are 0 and 4.
    assert.deepEqual([...(await pixels(page))], [2, 2, 3, 255, 2, 2, 3, 255]);
    await follow(page, link({ version: 1, source: fill(6), settings: {} }));
    assert.deepEqual(await cells(page), Array(1024).fill(6));
  });
});
