// Launches `translate`'s output from plain WebGPU, with the launcher that docs/layout.md prints.

import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { translate } from "webcl-wgpu";
import { openDevice } from "../support/dawn.mjs";
import { examplesIn } from "./examples.mjs";

const launch = new Function(`${examplesIn("docs/layout.md")[0]}; return launch;`)();
const device = await openDevice();
const PADDING = 0xa5;

/** A buffer argument. Its padding is not zero, so that reading it shows. */
function buffer(data, imageFields) {
  const bytes = new Uint8Array(Math.ceil(data.byteLength / 16) * 16).fill(PADDING);
  bytes.set(new Uint8Array(data.buffer));
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ size: bytes.length, usage });
  device.queue.writeBuffer(buffer, 0, bytes);
  return { buffer, size: data.byteLength, type: data.constructor, ...imageFields };
}

/** A buffer's elements. Nothing may have been written past them. */
async function read({ buffer, size, type }) {
  const staging = device.createBuffer({
    size: buffer.size,
    usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
  });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = new Uint8Array(staging.getMappedRange()).slice();
  assert.deepEqual(bytes.subarray(size), new Uint8Array(bytes.length - size).fill(PADDING));
  return [...new type(bytes.buffer.slice(0, size))];
}

async function run(source, options, args, globalSize) {
  const { kernels, diagnostics } = await translate(source, options);
  assert.equal(kernels.length, 1, diagnostics[0]?.rendered);
  device.pushErrorScope("validation");
  const launched = launch(device, kernels[0], args, globalSize);
  const [error] = await Promise.all([device.popErrorScope(), launched]);
  assert.ifError(error?.message);
  return kernels[0].layout;
}

describe("plain WebGPU, by the layout alone", () => {
  after(() => device.destroy());

  it("passes scalars, vectors and structs, and skips an unused buffer", async () => {
    const source = `typedef struct { char tag; int weight; } Item;
      kernel void filter(char c, global float *unused, float3 v, global long *out, ulong big, Item item, ushort s) {
        out[0] = c; out[1] = v.x + v.y * v.z; out[2] = big + 1; out[3] = item.tag * item.weight; out[4] = s;
      }`;
    const out = buffer(new BigInt64Array(5));
    const args = [
      Int8Array.of(-3),
      null,
      Float32Array.of(1, 2, 3),
      out,
      BigUint64Array.of(2n ** 40n - 1n),
      Int32Array.of(7, -6),
      Uint16Array.of(65535),
    ];
    await run(source, { localSize: [1] }, args, [1]);
    assert.deepEqual(await read(out), [-3n, 7n, 2n ** 40n, -42n, 65535n]);
  });

  it("gives each work-item its ids and sizes", async () => {
    const source = `kernel void ids(global uint *out) {
      out[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
        get_work_dim() * 10000 + get_num_groups(0) * 1000 + get_group_id(1) * 100 + get_local_id(0) * 10 + get_global_id(0);
    }`;
    const out = buffer(new Uint32Array(24));
    await run(source, { localSize: [2, 2] }, [out], [6, 4]);
    const wanted = (_, i) => 23000 + Math.floor(i / 12) * 100 + (i % 2) * 10 + (i % 6);
    assert.deepEqual(await read(out), Array.from({ length: 24 }, wanted));
  });

  it("runs groups larger than WebGPU's, over a __local argument", async () => {
    const source = `kernel void reverse(global int *data, local int *tile) {
      tile[get_local_id(0)] = data[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
    }`;
    const data = buffer(Int32Array.from({ length: 1024 }, (_, i) => i));
    await run(source, { localSize: [512] }, [data, null], [1024]);
    assert.deepEqual(
      await read(data),
      Array.from({ length: 1024 }, (_, i) => i ^ 511),
    );
  });

  it("keeps a __local argument to the size that it was given", async () => {
    const source = `kernel void k(global int *out, local int *tile) {
      int i = get_local_id(0);
      tile[i] = i + 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = tile[i];
    }`;
    const out = buffer(new Int32Array(5));
    await run(source, { localSize: [5], localArgs: { tile: 12 } }, [out, null], [5]);
    assert.deepEqual(await read(out), [1, 2, 3, 0, 0]);
  });

  it("runs a loop with no bound, and reports the stop of one that would never end", async () => {
    const source = `kernel void k(global uint *p) { for (uint n = p[0]; n != 1; p[1]++) n = n % 2 ? 3 * n + 1 : n / 2; p[2] = 7; }`;
    const [finite, endless] = [27, 0].map((start) => buffer(Uint32Array.of(start, 0, 0)));
    await run(source, { localSize: [1] }, [finite], [1]);
    await assert.rejects(run(source, { localSize: [1] }, [endless], [1]), /the watchdog stopped/);
    assert.deepEqual([await read(finite), (await read(endless))[2]], [[27, 111, 7], 0]);
  });

  it("shares a program's variables between its kernels, and gives large private arrays room", async () => {
    const source = `int total = 40, unset[9];
      kernel void add(global int *p) { int big[20000]; big[p[0]] = 1; atomic_add(&total, big[p[1]]); }
      kernel void report(global int *p) { p[0] = total; p[1] = unset[p[1]]; }`;
    const { kernels } = await translate(source, { buildOptions: "-cl-std=CL3.0", localSize: [1] });
    const program = {};
    const p = buffer(Int32Array.of(7, 7));
    await launch(device, kernels[0], [p], [2], program);
    await launch(device, kernels[1], [p], [1], program);
    assert.deepEqual(await read(p), [42, 0]);
  });

  it("packs buffers into one binding, where each keeps its own bounds", async () => {
    const positions = Array.from({ length: 12 }, (_, i) => i);
    const body = positions.slice(3).map((i) => `p${i}[id] += p${i % 3}[id];`);
    const source = `kernel void k(${positions.map((i) => `global int *p${i}`)}) { int id = get_global_id(0); ${body.join("")} }`;
    const args = positions.map((i) => buffer(new Int32Array(i < 3 ? 2 : 3).fill(i + 1)));
    const { version, bindings } = await run(source, { localSize: [8] }, args, [8]);
    const { args: packed, written } = bindings.find(({ content }) => content === "packed");
    assert.deepEqual([version, packed, written], [2, [0, 1, 2, 3, 4], [3, 4]]);
    for (const i of positions.slice(3)) {
      const sum = i + 1 + (i % 3) + 1;
      assert.deepEqual(await read(args[i]), [sum, sum, i + 1]);
    }
    const [roomy] = (await translate(source, { maxStorageBuffers: 12 })).kernels;
    assert.deepEqual([roomy.layout.version, roomy.layout.bindings.length], [1, 13]);
  });

  it("makes the last group smaller, with `uneven`", async () => {
    const source =
      "kernel void k(global uint *out) { out[get_global_id(0)] = get_global_size(0) * 10 + get_local_size(0); }";
    const out = buffer(new Uint32Array(8));
    const { version } = await run(source, { localSize: [4], uneven: true }, [out], [6]);
    assert.deepEqual([version, await read(out)], [2, [64, 64, 64, 64, 62, 62, 0, 0]]);
  });

  it("binds constant tables", async () => {
    const squares = Array.from({ length: 2000 }, (_, i) => i * i);
    const source = `constant int squares[] = { ${squares} };
      kernel void look_up(global int *at) { at[get_global_id(0)] = squares[at[get_global_id(0)]]; }`;
    const at = buffer(Int32Array.of(3, 1999, 2000, -1));
    const { bindings } = await run(source, { localSize: [4] }, [at], [4]);
    assert.ok(bindings.some(({ content }) => content === "tables"));
    assert.deepEqual(await read(at), [9, 1999 * 1999, 0, 0]);
  });

  it("reads zero and writes nothing outside a buffer, even in its padding", async () => {
    const source = `kernel void stray(global int *out, global const int *in, global uchar *bytes, int far) {
      int i = get_global_id(0);
      out[i] = in[i - 1] + in[far];
      bytes[i] = i;
      out[far] = bytes[-far] = 99;
    }`;
    const [out, bytes] = [buffer(new Int32Array(6)), buffer(new Uint8Array(5))];
    await run(
      source,
      { localSize: [8] },
      [out, buffer(Int32Array.of(11, 12, 13)), bytes, Int32Array.of(1 << 30)],
      [8],
    );
    assert.deepEqual(
      [await read(out), await read(bytes)],
      [
        [0, 11, 12, 13, 0, 0],
        [0, 1, 2, 3, 4],
      ],
    );
  });

  it("samples an image, in a kernel that also prints", async () => {
    const source = `kernel void row(read_only image2d_t image, sampler_t sampler, global uint *out) {
      int x = get_global_id(0);
      out[x] = read_imageui(image, sampler, (int2)(x, 1)).x;
      printf("%d", x);
    }`;
    const [R, UNSIGNED_INT8, CLAMP_TO_EDGE, NEAREST] = [0x10b0, 0x10da, 2, 0x10];
    const image = buffer(Uint8Array.of(1, 2, 3, 4, 5, 6), {
      width: 3,
      height: 2,
      depth: 1,
      channelOrder: R,
      channelType: UNSIGNED_INT8,
    });
    const out = buffer(new Uint32Array(4));
    const args = [image, Uint32Array.of(CLAMP_TO_EDGE + NEAREST), out];
    await run(source, { localSize: [4] }, args, [4]);
    assert.deepEqual(await read(out), [4, 5, 6, 6]);

    const imageFormats = { image: { channelOrder: R, channelType: UNSIGNED_INT8 } };
    const again = buffer(new Uint32Array(4));
    const unnamed = { ...image, channelOrder: 0, channelType: 0 };
    await run(source, { localSize: [4], imageFormats }, [unnamed, args[1], again], [4]);
    assert.deepEqual(await read(again), [4, 5, 6, 6]);
  });
});
