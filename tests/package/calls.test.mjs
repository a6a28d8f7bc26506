// Kernels as functions. `webcl.compile` and an imported `.cl` file must take the same calls, and give the same results.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { init, pack, unpack, WebCL, zeroed } from "webcl-wgpu";
import { configure } from "webcl-wgpu/kernels";
import { range, throwsWebCL } from "./device.mjs";
import { importSource, openApp } from "./imports.mjs";

const SOURCE = `
  typedef struct { char tag; float3 at; struct { short low, high; } span[2]; long id; half weight; } Item;
  kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }
  kernel void add(global int *sum, global const int *a, constant int *b) {
    size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
  }
  kernel void step(global Item *items, Item change) {
    global Item *item = items + get_global_id(0);
    item->tag += change.tag;
    item->at += change.at;
    item->span[1].high = item->span[0].low + change.span[1].low;
    item->id *= change.id;
  }
  kernel void values(global long *out, char c, ushort3 v, ulong big, double d) {
    out[0] = c; out[1] = v.x + v.y * v.z; out[2] = big + 1; out[3] = d * 4;
  }
  kernel void ids(global uint *out) {
    out[(get_global_id(1) - get_global_offset(1)) * get_global_size(0) + get_global_id(0) - get_global_offset(0)] =
      get_work_dim() * 100 + get_global_id(1) * 10 + get_global_id(0);
  }
  kernel void reverse(global int *data, local int *tile) {
    tile[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
  }
  kernel void bytes(global uchar *data) { data[get_global_id(0)]++; }
  kernel void optional(global int *out, global const int *maybe) { *out = maybe ? *maybe : -1; }
  kernel void shift(read_only image2d_t src, write_only image2d_t dst, sampler_t sampler) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(dst, at, read_imagef(src, sampler, at + (int2)(1, 0)));
  }
  kernel void spread(read_only image1d_array_t rows, write_only image1d_t line, write_only image3d_t volume) {
    int x = get_global_id(0), z = get_global_id(1);
    int4 pixel = read_imagei(rows, (int2)(x, z));
    if (z == 1) write_imagei(line, x, pixel);
    write_imagei(volume, (int4)(x, 0, z, 0), pixel);
  }
  kernel void then(global int *out) { *out = 7; }`;

const item = (id) => ({
  tag: -3,
  at: [1, 2, 3],
  span: [
    { low: 4, high: 5 },
    { low: 6, high: 7 },
  ],
  id,
  weight: 0.5,
});
const PIXELS = Uint8ClampedArray.from(range(24));
const SHIFTED = [
  [4, 5, 6, 7, 8, 9, 10, 11, 0, 0, 0, 0],
  [16, 17, 18, 19, 20, 21, 22, 23, 0, 0, 0, 0],
];

const app = await openApp();
after(() => app.device.destroy());

async function imported(configuration) {
  configure(configuration);
  return importSource(SOURCE);
}

for (const [name, hasGpu, open] of [
  ["compiled for the app's device", true, async () => (await init({ device: app.device })).compile(SOURCE)],
  ["compiled for the CPU", false, async () => (await init({ gpu: null })).compile(SOURCE)],
  ["imported, on the app's device", true, () => imported({ device: app.device })],
  ["imported, with no GPU", false, () => imported({ gpu: null })],
]) {
  describe(`kernels ${name}`, () => {
    let kernels;
    before(async () => {
      kernels = await open();
    });

    it("take arguments by name and by position, and any global size", async () => {
      const x = Float32Array.from(range(301));
      await kernels.scale.warmUp(300, x, 5);
      await kernels.scale(300, { by: 2, x });
      await kernels.scale([3], x, 0.25);
      await kernels.scale(0, x, 0);
      const wanted = range(301).map((i) => (i < 3 ? i / 2 : i < 300 ? 2 * i : i));
      assert.deepEqual([...x], wanted);
    });

    it("take scalars and vectors of each width", async () => {
      const out = new BigInt64Array(4);
      await kernels.values(1, out, -3, [1, 2, 65535], 2n ** 60n, 2 ** 40 + 0.25);
      assert.deepEqual([...out], [-3n, 131071n, 2n ** 60n + 1n, 2n ** 42n + 1n]);
    });

    it("take structs and arrays of them as plain objects", async () => {
      const items = Array(2).fill(item(2n ** 40n));
      await kernels.step(1, { items, change: item(3) });
      const changed = { ...item(3n * 2n ** 40n), tag: -6, at: [2, 4, 6] };
      changed.span[1].high = 10;
      assert.deepEqual(items, [changed, item(2n ** 40n)]);
    });

    it("take a local size, an offset and local memory", async () => {
      const out = new Uint32Array(6);
      await kernels.ids({ global: [3, 2], local: [3, 1], offset: [4, 1] }, out);
      assert.deepEqual([...out], [214, 215, 216, 224, 225, 226]);
      for (const local of [64, 4]) {
        const data = range(128);
        await kernels.reverse({ global: 128, local }, { data, tile: 4 * local });
        const wanted = range(128).map((i) => i ^ (local - 1));
        assert.deepEqual(data, wanted);
      }
      await assert.rejects(kernels.ids({ global: 3, local: 2 }, out), { name: "INVALID_WORK_GROUP_SIZE" });
    });

    it("touch only a view's own bytes", async () => {
      const all = new Uint8Array(9);
      await kernels.bytes(64, all.subarray(1, 8));
      assert.deepEqual([...all], [0, 1, 1, 1, 1, 1, 1, 1, 0]);
    });

    it("take a null pointer, and an empty array for one", async () => {
      const out = [0];
      const results = [];
      for (const maybe of [[5], null, new Int32Array(0)]) {
        await kernels.optional(1, out, maybe);
        results.push(out[0]);
      }
      assert.deepEqual(results, [5, -1, -1]);
    });

    it("share one buffer among identical views, and refuse to write to a partial overlap", async () => {
      const data = Int32Array.of(1, 2, 3, 4);
      await kernels.add(4, data, data.subarray(), data);
      assert.deepEqual([...data], [2, 4, 6, 8]);
      const sum = new Int32Array(3);
      await kernels.add(3, sum, data.subarray(1), data);
      assert.deepEqual([...sum], [6, 10, 14]);
      throwsWebCL("INVALID_ARG_VALUE", () => kernels.add(3, data.subarray(1), data, sum), /`a`.*`sum`/);
    });

    it("take an array at the call, or once earlier calls have filled it", async () => {
      const totals = new Int32Array(4);
      const plain = [0, 0];
      const step = new Int32Array(4);
      const calls = [];
      for (const value of [1, 10, 100]) {
        const part = totals.subarray(value === 10 ? 1 : 0, value === 1 ? 2 : 4);
        calls.push(kernels.add(4, part, part, step.fill(value)), kernels.add(2, plain, plain, totals));
      }
      step.fill(-1);
      await Promise.all(calls);
      assert.deepEqual([...totals, ...plain], [101, 111, 110, 110, 103, 123]);
    });

    it("fail rather than read an array that a failed call did not fill", async () => {
      const x = Float32Array.of(1, 1, 1);
      const calls = [kernels.scale({ global: 3, local: 2 }, x, 2), kernels.scale(3, x, 3)];
      await Promise.all(calls.map((call) => assert.rejects(call, { name: "INVALID_WORK_GROUP_SIZE" })));
      await kernels.scale(3, x, 5);
      assert.deepEqual([...x], [5, 5, 5]);
    });

    it("take pixels and a sampler's options", async () => {
      const [src, dst] = [PIXELS, new Uint8ClampedArray(24)].map((data) => ({ data, width: 3, height: 2 }));
      await kernels.shift([3, 2], { src, dst, sampler: { addressing: "clamp" } });
      assert.deepEqual([...dst.data], SHIFTED.flat());
      const grey = { width: 2, channelOrder: WebCL.R, channelType: WebCL.FLOAT };
      const data = new Float32Array(2);
      await kernels.shift(2, { ...grey, data: Float32Array.of(7, 9) }, { ...grey, data }, {});
      assert.deepEqual([...data], [9, 9]);
    });

    it("take images of the other types", async () => {
      const format = { channelOrder: WebCL.R, channelType: WebCL.SIGNED_INT32 };
      const rows = { ...format, width: 2, depth: 2, data: Int32Array.of(1, 2, 3, 4) };
      const line = { ...format, width: 2, data: new Int32Array(2) };
      const volume = { ...format, width: 2, height: 1, depth: 2, data: new Int32Array(4) };
      await kernels.spread([2, 2], { rows, line, volume });
      assert.deepEqual([...line.data, ...volume.data], [3, 4, 1, 2, 3, 4]);
    });

    it("call the kernel `then` by another name", async () => {
      const out = [0];
      await kernels.then_(1, { out });
      assert.deepEqual([out, kernels.then], [[7], undefined]);
    });

    it("name a wrong argument at once", () => {
      const { scale, step, values, reverse, shift } = kernels;
      const x = new Float32Array(4);
      const out = new BigInt64Array(4);
      const image = { data: PIXELS, width: 3, height: 2 };
      const { id, ...lacking } = item(0);
      for (const [name, call, message] of [
        ["KERNEL_ARGS", () => scale(4, { x }), /`scale\(x, by\)` lacks the argument `by`/],
        ["KERNEL_ARGS", () => scale(4, { x, by: 1, bye: 1 }), /no argument `bye`/],
        ["KERNEL_ARGS", () => scale(4, x, 1, 2), /3 arguments/],
        ["GLOBAL_WORK_SIZE", () => scale({ x, by: 1 }), /before the arguments/],
        ["GLOBAL_WORK_SIZE", () => scale(1.5, x, 1), /not 1.5/],
        ["WORK_GROUP_SIZE", () => scale({ global: [2, 2], local: 2 }, x, 1), /2 dimensions/],
        ["GLOBAL_OFFSET", () => scale({ global: 2, offset: 2 ** 32 - 1 }, x, 1), /exceeds/],
        ["ARG_VALUE", () => scale(4, new Float64Array(4), 1), /`x`.*Float32Array.*not Float64Array/],
        ["ARG_VALUE", () => scale(4, x, "2"), /`by`/],
        ["ARG_VALUE", () => scale(4, x, x), /`by`.*4 bytes, not 16/],
        ["ARG_VALUE", () => scale(4, [1, "2"], 1), /`x\[1\]`/],
        ["ARG_VALUE", () => values(1, new Int32Array(8), 1, [1, 2, 3], 1, 1), /`out`.*BigInt64Array/],
        ["ARG_VALUE", () => values(1, out, 128, [1, 2, 3], 1, 1), /`c`.*range of char, not 128/],
        ["ARG_VALUE", () => values(1, out, 1, [1, 2, 3], 2 ** 53, 1), /`big`.*BigInt/],
        ["ARG_VALUE", () => step(1, [item(0)], lacking), /`change.id`.*not undefined/],
        ["ARG_VALUE", () => step(1, [item(0)], { ...lacking, ID: id }), /no member `ID`/],
        ["ARG_VALUE", () => step(1, [item(0), { ...item(0), at: [1, 2] }], item(0)), /`items\[1\].at`/],
        ["ARG_VALUE", () => step(1, x, item(0)), /`items`.*whole elements of 64 bytes/],
        ["ARG_VALUE", () => reverse(64, [1], 0), /`tile`.*size in bytes/],
        ["ARG_VALUE", () => shift(1, { ...image, width: 4 }, image, {}), /`src`.*32 bytes/],
        ["ARG_VALUE", () => shift(1, image, image, { filter: "cubic" }), /`sampler.filter`/],
        ["ARG_VALUE", () => shift(1, image, image, { addressing: "repeat" }), /`sampler`.*normalized/],
      ]) {
        throwsWebCL(`INVALID_${name}`, call, message);
      }
    });

    if (!hasGpu) {
      it("say how to come by a device for a GPUBuffer", () => {
        throwsWebCL(
          "INVALID_ARG_VALUE",
          () => kernels.scale(1, app.buffer(new Int32Array(1)), 1),
          /`x`.*\{ device \}/,
        );
      });
      return;
    }

    it("work on the app's buffers, in order with its submissions and with no await", async () => {
      const x = app.buffer(Float32Array.of(1, 2, 3));
      await kernels.scale.warmUp(3, x, 1);
      const reads = range(3).map(() => {
        kernels.scale(64, { x, by: 2 });
        return app.read(x, Float32Array);
      });
      assert.deepEqual((await Promise.all(reads)).flat(), [2, 4, 6, 4, 8, 12, 8, 16, 24]);
      const vertices = app.buffer(new Int32Array(1), GPUBufferUsage.VERTEX | GPUBufferUsage.COPY_DST);
      throwsWebCL("INVALID_ARG_VALUE", () => kernels.scale(1, vertices, 1), /`x`.*STORAGE/);
    });

    it("reject when the app has destroyed a buffer, and leave the arrays alone", async () => {
      const gone = app.buffer(Int32Array.of(1));
      gone.destroy();
      const sum = Int32Array.of(5);
      await assert.rejects(kernels.add(1, sum, gone, [1]), /destroyed/);
      assert.equal(sum[0], 5);
    });

    it("read and write the app's textures", async () => {
      const { COPY_SRC, COPY_DST } = GPUTextureUsage;
      const create = (usage) => app.device.createTexture({ size: [3, 2], format: "rgba8unorm", usage });
      const [src, dst] = [create(COPY_SRC | COPY_DST), create(COPY_SRC | COPY_DST)];
      app.device.queue.writeTexture({ texture: src }, PIXELS, { bytesPerRow: 12 }, [3, 2]);
      kernels.shift([3, 2], src, dst, { addressing: "clamp" });
      assert.deepEqual(await app.readTexture(dst), SHIFTED);
      throwsWebCL("INVALID_ARG_VALUE", () => kernels.shift(1, src, create(COPY_SRC), {}), /`dst`.*COPY_DST/);
    });
  });
}

describe("webcl.compile", () => {
  it("takes macros, included files and a queue, with its context's objects", async () => {
    const webcl = await init({ gpu: null });
    const context = webcl.createContext();
    const queue = context.createCommandQueue();
    const source = '#include "a.h"\nkernel void k(global char *out) { *out = TEXT[1] + OFFSET; }';
    const includes = { "a.h": "#define OFFSET 1" };
    const { k } = await webcl.compile(source, { defines: { TEXT: '"a \\"b"' }, includes, queue });
    const out = context.createBuffer(webcl.MEM_READ_WRITE, 1);
    k(1, { out });
    const text = new Uint8Array(1);
    await k.queue.enqueueReadBuffer(out, false, 0, 1, text);
    assert.equal(String.fromCharCode(...text), "!");

    const foreign = webcl.createContext().createBuffer(webcl.MEM_READ_WRITE, 1);
    throwsWebCL("INVALID_ARG_VALUE", () => k(1, foreign), /`out`.*context/);
    out.release();
    throwsWebCL("INVALID_ARG_VALUE", () => k(1, out), /`out`.*released/);
    await assert.rejects(webcl.compile(source, { fileName: "k.cl" }), /k.cl:1:/);
    await assert.rejects(webcl.compile(source, { define: {} }), TypeError);
  });

  it("finishes the calls of a module that is disposed of, and refuses later ones", async () => {
    const webcl = await init({ gpu: null, strict: true });
    const module = await webcl.compile("kernel void twice(global int *x) { *x *= 2; }");
    const x = Int32Array.of(1);
    const calls = range(3).map(() => module.twice(1, x));
    module[Symbol.dispose]();
    throwsWebCL("INVALID_KERNEL", () => module.twice(1, x), /disposed/);
    await Promise.all(calls);
    assert.equal(x[0], 8);
    webcl.releaseAll();
    assert.deepEqual(Object.keys(await webcl.compile("kernel void constructor(int n) {}")), ["constructor"]);
  });
});

describe("struct layouts", async () => {
  const webcl = await init({ gpu: null });
  const argsOf = async (source) => (await webcl.compile(source)).k.args;

  it("put each member where OpenCL's rules of alignment do", async () => {
    const { items } = (await webcl.compile(SOURCE)).step.args;
    const bytes = pack(items, [zeroed(items), item(-2)]);
    const wanted = new DataView(new ArrayBuffer(128));
    wanted.setInt8(64, -3);
    for (const i of range(3)) wanted.setFloat32(80 + 4 * i, i + 1, true);
    for (const i of range(4)) wanted.setInt16(96 + 2 * i, i + 4, true);
    wanted.setBigInt64(104, -2n, true);
    wanted.setUint16(112, 0x3800, true);
    assert.deepEqual(bytes, new Uint8Array(wanted.buffer));
    assert.deepEqual(unpack(items, bytes.subarray(64)), [item(-2n)]);
  });

  it("follow packed structs, anonymous members and a union's first member", async () => {
    const { p } = await argsOf(`
      struct __attribute__((packed)) P { char a; struct { int b; }; union { short c; long d; } u; global int *next; };
      kernel void k(global struct P *p) {}`);
    const bytes = pack(p, [{ a: 1, b: 2, u: { c: 3 } }]);
    assert.deepEqual([...bytes], [1, 2, 0, 0, 0, 3, ...Array(11).fill(0)]);
  });

  it("round to the nearest half, and to the even one at a tie", async () => {
    const { h } = await argsOf("kernel void k(global half *h) {}");
    const all = Uint16Array.from(range(0x7c01));
    const numbers = unpack(h, all);
    assert.deepEqual([numbers[1], numbers[0x3c00], ...numbers.slice(-2)], [2 ** -24, 1, 65504, Infinity]);
    const bitsOf = (values) => new Uint16Array(pack(h, values).buffer);
    assert.deepEqual(bitsOf(numbers), all);
    const ties = range(0x7c00).map((i) => (numbers[i] + Math.min(numbers[i + 1], 65536)) / 2);
    assert.deepEqual(
      bitsOf(ties),
      Uint16Array.from(ties, (_, i) => i + (i % 2)),
    );
    assert.deepEqual([...bitsOf([-0, Number.NaN, -1e9])], [0x8000, 0x7e00, 0xfc00]);
  });

  it("are left out where they would be huge", async () => {
    const doublings = range(22).map((i) => `typedef struct { T${i} a, b; } T${i + 1};`);
    const { t } = await argsOf(`typedef char T0; ${doublings.join("")} kernel void k(global T22 *t) {}`);
    assert.deepEqual([t.size, t.layout], [2 ** 22, undefined]);
    throwsWebCL("INVALID_ARG_VALUE", () => zeroed(t), /only bytes/);
  });

  it("serve setArg too", async () => {
    const context = webcl.createContext();
    const program = context.createProgram(
      "typedef struct { char a; int b; } P; kernel void k(global int *out, P p) { *out = p.a * p.b; }",
    );
    program.build();
    const kernel = program.createKernel("k");
    const out = context.createBuffer(webcl.MEM_READ_WRITE, 4);
    kernel.setArg(0, out);
    kernel.setArg(1, { a: -6, b: 7 });
    const queue = context.createCommandQueue();
    queue.enqueueNDRangeKernel(kernel, 1, null, [1]);
    const result = new Int32Array(1);
    await queue.enqueueReadBuffer(out, false, 0, 4, result);
    assert.equal(result[0], -42);
    assert.deepEqual(kernel.getArgInfo(1).layout.members[1], {
      name: "b",
      offset: 4,
      type: { kind: "number", scalar: "int", lanes: 1 },
    });
  });
});
