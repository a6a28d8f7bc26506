// Files in and out. NumPy and pngjs write the inputs and read the results.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describe, it } from "node:test";
import { PNG } from "pngjs";
import { findPyOpenCL } from "../../support/system.mjs";
import {
  button,
  cells,
  choose,
  drop,
  enter,
  field,
  load,
  open,
  outcome,
  pick,
  pixels,
  ran,
  range,
  save,
  shownIn,
  sourceOf,
  text,
} from "./chromium.mjs";

const python = findPyOpenCL();

/** The statement has `file`, which holds the input or else takes the output. */
function numpy(statement, input) {
  const code = `import io, json, sys, numpy as np
file = io.BytesIO(sys.stdin.buffer.read())
${statement}
if ${input ? "False" : "True"}: sys.stdout.buffer.write(file.getvalue())`;
  return execFileSync(python, ["-c", code], { input: input ?? "" });
}

const npy = (array) => ({ name: "in.npy", bytes: numpy(`np.save(file, ${array})`) });
const loaded = (bytes) =>
  JSON.parse(
    numpy("a = np.load(file); print(json.dumps([a.dtype.name, a.shape, a.ravel().tolist()]))", bytes),
  );

/** The colour type is 0 for grey, 2 for RGB and 6 for RGBA. */
function png(width, colorType, samples) {
  const height = samples.length / width / { 0: 1, 2: 3, 6: 4 }[colorType];
  const options = {
    colorType,
    inputColorType: colorType,
    inputHasAlpha: colorType === 6,
    bitDepth: 8 * samples.BYTES_PER_ELEMENT,
  };
  return {
    name: "in.png",
    bytes: PNG.sync.write({ width, height, data: Buffer.from(samples.buffer) }, options),
  };
}

const copy = (type) => ({
  device: "cpu",
  source: `kernel void k(global const ${type} *in, global ${type} *out) { out[get_global_id(0)] = in[get_global_id(0)]; }`,
});
const give = (page, file, target = "main") => outcome(page, () => drop(page, target, file));

describe("the playground's files", () => {
  it("give an integer buffer a grey or 16-bit picture's samples, and a 1D filter the picture's size", async (t) => {
    const page = await open(t, copy("int"));
    assert.equal(await give(page, png(3, 0, Uint8Array.of(0, 1, 2, 100, 200, 255))), "");
    assert.deepEqual(loaded(await save(page, "npy")), ["int32", [2, 3], [0, 1, 2, 100, 200, 255]]);
    assert.deepEqual([...(await pixels(page)).subarray(12, 16)], [100, 100, 100, 255]);
    const deep = [1, 300, 40000, 65535];
    assert.equal(await give(page, png(2, 0, Uint16Array.from(deep))), "");
    assert.deepEqual(loaded(await save(page, "npy")), ["int32", [2, 2], deep]);
    const saved = PNG.sync.read(await save(page, "png"), { skipRescale: true });
    assert.deepEqual([saved.width, [...saved.data.filter((_, at) => at % 4 === 0)]], [2, deep]);

    assert.match(
      await give(page, png(1, 2, Uint8Array.of(1, 2, 3))),
      /say uchar4:in\.png for a pixel in each integer/,
    );
    assert.equal(await enter(page, "Read in as", "uchar4:in.png"), "");
    assert.equal((await save(page, "bin")).toString("hex"), "010203ff");
  });

  it("keep a picture's alpha, through a buffer and through an image", async (t) => {
    const faint = Uint8Array.of(200, 100, 50, 3, 9, 8, 7, 0);
    const page = await open(t, copy("uchar4"));
    const { name, bytes } = png(2, 6, faint);
    await choose(page, "Contents of in", "file");
    await ran(page, () =>
      page.getByLabel("File for in").setInputFiles({ name, mimeType: "image/png", buffer: bytes }),
    );
    assert.deepEqual([...PNG.sync.read(await save(page, "png")).data], [...faint]);

    await load(page, {
      source: `kernel void k(read_only image2d_t in, write_only image2d_t out) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, read_imagef(in, at)); }`,
    });
    const deep = Uint16Array.of(1, 2, 40000, 4, 5, 6, 7, 65535);
    assert.equal(await give(page, png(1, 6, deep)), "");
    const saved = PNG.sync.read(await save(page, "png"), { skipRescale: true });
    assert.deepEqual([saved.width, saved.height, [...saved.data]], [1, 2, [...deep]]);
  });

  it("keep the shape of an (H, W, C) array, and of one element", async (t) => {
    const page = await open(t, copy("float3"));
    const cube = npy("np.asfortranarray(np.arange(24, dtype='>i2').reshape(2, 4, 3))");
    assert.equal(await give(page, cube), "");
    assert.deepEqual(loaded(await save(page, "npy")), ["float32", [2, 4, 3], range(24)]);
    await load(page, copy("float4"));
    assert.match(await give(page, cube), /rows have 3 numbers, but an element takes 4/);
    await load(page, {
      source: `kernel void k(global const uchar *in, global uchar *out, int width) {
        for (int c = 0, at = 3 * (get_global_id(1) * width + get_global_id(0)); c < 3; c++) out[at + c] = in[at + c]; }`,
    });
    assert.equal(await give(page, cube), "");
    assert.equal(await shownIn(page, "Global size of k"), "4 × 2");
    assert.deepEqual(loaded(await save(page, "npy")), ["uint8", [2, 4, 3], range(24)]);
    await load(page, { ...copy("int"), steps: [{ kernel: "k", global: "1" }] });
    assert.deepEqual(loaded(await save(page, "npy")), ["int32", [1], [0]]);
  });

  it("take .raw and .npz, apply their lengths, and name the fault of a wrong file", async (t) => {
    const page = await open(t, copy("int"));
    assert.equal(
      await give(page, { name: "in.raw", bytes: Int32Array.of(7, -8, 9).buffer }, "#source .cm-content"),
      "",
    );
    assert.deepEqual([await cells(page), await sourceOf(page)], [[7, -8, 9], copy("int").source]);
    assert.match(
      await give(page, { name: "two.npz", bytes: numpy("np.savez_compressed(file, a=[1, 2], b=[3])") }),
      /it holds a, b; choose one with #NAME/,
    );
    await enter(page, "Read in as", "two.npz#a");
    assert.deepEqual(await cells(page), [1, 2]);
    const wrong = [
      [{ name: "in.bin", bytes: Buffer.alloc(7) }, /7 bytes are not a whole number of elements of 4/],
      [{ name: "in.npy", bytes: npy("np.arange(9)").bytes.subarray(0, -1) }, /cannot read in\.npy/],
      [npy("[0.5]"), /0\.5 does not fit in type int/],
      [{ name: "in.xlsx", bytes: "PK" }, /\.xlsx files are not supported/],
      [{ name: "12", bytes: "" }, /at least one element/],
    ];
    for (const [file, fault] of wrong) assert.match(await give(page, file), fault);
  });

  it("leave a local size and a typed global size as they are", async (t) => {
    const page = await open(t, copy("int"));
    await pick(page, "Reduction");
    assert.equal(await give(page, npy("np.ones(200, 'i4')")), "");
    assert.deepEqual([await shownIn(page, "Local size of reduce"), await cells(page)], ["128", [128, 72]]);
    await enter(page, "Global size of reduce", "128");
    await give(page, npy("np.ones(384, 'i4')"));
    assert.match(await text(page, ".doubt"), /data has 384 elements, but reduce runs 128 work-items/);
    await ran(page, () => button(page, "Fit the launch").click());
    assert.deepEqual(await cells(page), [128, 128, 128]);
  });

  it("read tables as spreadsheets save them, and values as people type them", async (t) => {
    const source =
      "typedef struct { int id; float mass; } Body;\nkernel void k(global Body *bodies) { bodies[get_global_id(0)].mass *= 2; }";
    const page = await open(t, { device: "cpu", source });
    const tables = [
      "id,mass\n1,0.5\n2,1.25\n",
      "\ufeffmass;id\r\n0,5;1\r\n1,25;2\r\n",
      Buffer.from("\ufeffid\tmass\r\n1\t0.5\r\n2\t1.25", "utf16le"),
    ];
    for (const bytes of tables) {
      assert.equal(await give(page, { name: "bodies.csv", bytes }, '[data-buffer="bodies"]'), "");
      assert.deepEqual(await cells(page), [1, 1, 2, 2.5]);
    }
    assert.equal(String(await save(page, "csv")), "id,mass\n1,1.0\n2,2.5\n");

    await load(page, copy("char"));
    await choose(page, "Contents of in", "values");
    const typed = async (values) => {
      await field(page, "Values of in").fill(values);
      return (await outcome(page, () => page.keyboard.press("Control+Enter"))) || (await cells(page));
    };
    for (const values of ["1, -2, 3, 4", "1 -2\n3 4", "[1, -2, 3, 4]", "1;-2;3;4;"])
      assert.deepEqual(await typed(values), [1, -2, 3, 4]);
    assert.match(await typed("1, two, 3"), /two/);
    assert.match(await typed("1, 200"), /200 does not fit in type char/);
  });

  it("open a dropped source as a new sketch, whatever its encoding, and share out several inputs", async (t) => {
    const page = await open(t, copy("int"));
    const source =
      "// é\nkernel void add(global const int *a, global const int *b, global int *out) {\n  *out = *a - *b;\n}";
    const windows = `\ufeff${source.replaceAll("\n", "\r\n")}`;
    for (const bytes of [windows, Buffer.from(windows, "utf16le")]) {
      assert.equal(await give(page, { name: "add.cl", bytes }, "#source .cm-content"), "");
      assert.equal(await sourceOf(page), source);
    }
    assert.equal(await shownIn(page, "Name of the sketch"), "add 2");
    await drop(page, "main", { name: "b.csv", bytes: "2\n" }, { name: "other.csv", bytes: "9\n" });
    await page.locator("#table td", { hasText: /^7$/ }).waitFor();
  });
});
