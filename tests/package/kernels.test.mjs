// Discovery, programs, arguments and launches, in both dialects.

import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { WebCL, WebCLDevice } from "webcl-wgpu";
import { open, throwsWebCL } from "./device.mjs";

const printed = [];
const [loose, strict] = await Promise.all([
  open({ onPrintf: (text) => printed.push(text) }),
  open({ strict: true }),
]);
const { webcl, context, queue, buffer, kernel, read } = loose;
const [device] = context.getInfo(webcl.CONTEXT_DEVICES);
const VALUES = `kernel void k(global long *out, char c, uint u, long l, float3 v, local int *tile) {
  tile[1] = 5;
  out[0] = c; out[1] = u; out[2] = l; out[3] = v.x + v.y * v.z; out[4] = tile[1];
}`;

describe("kernels", () => {
  after(() => {
    for (const { gpuDevice } of [loose, strict]) gpuDevice.destroy();
  });

  it("there is one platform with one GPU device, the same each time", () => {
    const [platform] = webcl.getPlatforms();
    assert.ok(webcl instanceof WebCL && device instanceof WebCLDevice);
    assert.deepEqual([WebCL.DEVICE_TYPE_GPU, webcl.INVALID_VALUE], [4, -30]);
    assert.equal(platform.getDevices(webcl.DEVICE_TYPE_GPU)[0], device);
    assert.equal(device.getInfo(webcl.DEVICE_PLATFORM), platform);
    assert.ok(device.getInfo(webcl.DEVICE_LOCAL_MEM_SIZE) >= 32_768);
    for (const name of Object.keys(WebCL).filter((name) => /^DEVICE_(?!TYPE_|NOT_)/.test(name))) {
      assert.notEqual(device.getInfo(webcl[name]), undefined, name);
    }
    for (const args of [[device], [[device]], [platform, webcl.DEVICE_TYPE_ALL]]) {
      assert.equal(webcl.createContext(...args).getInfo(webcl.CONTEXT_DEVICES)[0], device);
    }
    throwsWebCL("DEVICE_NOT_FOUND", () => webcl.createContext(webcl.DEVICE_TYPE_ACCELERATOR));
    throwsWebCL("INVALID_DEVICE_TYPE", () => platform.getDevices(0x100));
    throwsWebCL("INVALID_DEVICE", () => strict.webcl.createContext(device));
    throwsWebCL("INVALID_VALUE", () => device.getInfo(webcl.MEM_SIZE));
  });

  it("an array of one element gives a scalar its very bits", async () => {
    const source = `kernel void k(global uint *out, float f, int i, uint u) {
      out[0] = as_uint(f); out[1] = i; out[2] = u;
    }`;
    const out = buffer(new Uint32Array(3));
    const k = kernel(source, out);
    for (const bits of [0x3fc00001, 0x80000000, 0xff800000, 0x7fc12345]) {
      const bytes = Uint32Array.of(0, bits).buffer;
      for (const [at, type] of [Float32Array, Int32Array, Uint32Array].entries()) {
        k.setArg(at + 1, new type(bytes, 4, 1));
      }
      queue.enqueueNDRangeKernel(k, 1, null, [1]);
      assert.deepEqual(await read(out, Uint32Array), [bits, bits, bits]);
    }
    throwsWebCL("INVALID_ARG_VALUE", () => k.setArg(1, Uint32Array.of(1)));
    throwsWebCL("INVALID_ARG_SIZE", () => k.setArg(2, Int32Array.of(1, 2)));
  });

  it("a failed build throws its log, and can be followed by a good one", async () => {
    const includes = { "type.h": "typedef TYPE number;" };
    const program = context.createProgram('#include "type.h"\nkernel void k(number n) {}', { includes });
    const status = () => program.getBuildInfo(device, webcl.PROGRAM_BUILD_STATUS);
    throwsWebCL("INVALID_PROGRAM_EXECUTABLE", () => program.createKernel("k"));
    throwsWebCL("INVALID_BUILD_OPTIONS", () => program.build(null, "-D"));
    assert.equal(status(), webcl.BUILD_NONE);
    throwsWebCL("BUILD_PROGRAM_FAILURE", () => program.build(), /type\.h:1:9/);
    assert.match(program.getBuildInfo(device, webcl.PROGRAM_BUILD_LOG), /typedef TYPE number/);
    assert.equal(status(), webcl.BUILD_ERROR);

    await new Promise((resolve) => program.build([device], "-DTYPE=ushort2", resolve));
    assert.equal(status(), webcl.BUILD_SUCCESS);
    const { name, scalar, lanes, addressQualifier } = program.createKernel("k").getArgInfo(0);
    assert.deepEqual([name, scalar, lanes, addressQualifier], ["n", "ushort", 2, "private"]);
    throwsWebCL("INVALID_KERNEL_NAME", () => program.createKernel("other"));
  });

  it("takes typed arrays, or numbers, arrays and BigInt", async () => {
    const typed = [
      Int8Array.of(-3),
      Uint32Array.of(2 ** 32 - 1),
      Int32Array.of(1, -256),
      Float32Array.of(1, 2, 3, 0),
      Uint32Array.of(8),
    ];
    for (const args of [typed, [-3, 2 ** 32 - 1, 1n - 2n ** 40n, [1, 2, 3], 8]]) {
      const out = buffer(new BigInt64Array(5));
      queue.enqueueNDRangeKernel(kernel(VALUES, out, ...args), 1, [], [1], []);
      assert.deepEqual(await read(out, BigInt64Array), [-3n, 2n ** 32n - 1n, 1n - 2n ** 40n, 7n, 5n]);
    }
  });

  it("takes a struct's bytes, and a null pointer", async () => {
    const source =
      "typedef struct { int a, b; } Pair; kernel void k(global int *out, Pair p, global int *none) { *out = none ? 0 : p.a - p.b; }";
    const out = buffer(new Int32Array(1));
    queue.enqueueNDRangeKernel(kernel(source, out, Int32Array.of(9, 4), null), 1, null, [1]);
    assert.deepEqual(await read(out, Int32Array), [5]);
  });

  it("checks each argument against the signature", () => {
    const k = kernel(VALUES);
    const wrongValues = [
      [0, 4],
      [0, Uint32Array.of(4)],
      [1, 128],
      [1, 1.5],
      [1, "1"],
      [1, buffer(new Uint8Array(1))],
      [2, -1],
      [2, Float32Array.of(1)],
      [3, 2 ** 53],
      [3, 2n ** 63n],
      [5, null],
    ];
    for (const [index, value] of wrongValues) throwsWebCL("INVALID_ARG_VALUE", () => k.setArg(index, value));
    for (const [index, value] of [
      [2, new Uint32Array(2)],
      [4, 1],
      [4, [1, 2]],
      [5, 0],
    ]) {
      throwsWebCL("INVALID_ARG_SIZE", () => k.setArg(index, value));
    }
    for (const index of [-1, 6, 2 ** 32, "length"])
      throwsWebCL("INVALID_ARG_INDEX", () => k.setArg(index, 0));
    throwsWebCL("INVALID_KERNEL_ARGS", () => queue.enqueueNDRangeKernel(k, 1, null, [1]), /`out`/);
  });

  it("launches with an offset, and checks the range", async () => {
    const out = buffer(new Uint8Array(6));
    const k = kernel(
      "kernel void k(global uchar *out) { out[get_global_id(0)] = 10 + get_local_id(0); }",
      out,
    );
    queue.enqueueNDRangeKernel(k, 1, [1], Int32Array.of(4), [2]);
    throwsWebCL("INVALID_WORK_DIMENSION", () => queue.enqueueNDRangeKernel(k, 4, null, [1, 1, 1, 1]));
    throwsWebCL("INVALID_GLOBAL_WORK_SIZE", () => queue.enqueueNDRangeKernel(k, 2, null, [4]));
    throwsWebCL("INVALID_GLOBAL_WORK_SIZE", () => queue.enqueueNDRangeKernel(k, 1, null, [2 ** 32 + 1]));
    throwsWebCL("INVALID_WORK_GROUP_SIZE", () => queue.enqueueNDRangeKernel(k, 1, null, [4], [3]));
    assert.throws(() => queue.enqueueNDRangeKernel(k, 1, null, null), TypeError);
    assert.deepEqual(await read(out), [0, 10, 11, 10, 11, 0]);
  });

  it("hands over what was printed before a wait ends", async () => {
    const k = kernel('kernel void k(int n) { printf("%s %d %.1f\\n", "é", n, n / 2.0f); }', 3);
    queue.enqueueNDRangeKernel(k, 1, null, [1]);
    k.setArg(0, 4);
    await queue.enqueueNDRangeKernel(k, 1, null, [1]);
    assert.equal(printed.join(""), "é 3 1.5\né 4 2.0\n");
  });

  it("strict takes a long as pairs of words, signed or not", async () => {
    const { queue, buffer, kernel } = strict;
    for (const words of [Uint32Array.of(2 ** 32 - 6, 2 ** 32 - 1), Int32Array.of(-6, -1)]) {
      const result = new Int32Array(1);
      const out = buffer(result);
      queue.enqueueNDRangeKernel(
        kernel("kernel void k(global int *out, long n) { *out = n / 2; }", out, words),
        1,
        null,
        [1],
      );
      queue.enqueueReadBuffer(out, false, 0, 4, result);
      await new Promise((resolve) => queue.finish(resolve));
      assert.equal(result[0], -3);
    }
  });

  it("strict takes only WebCL 1.0's forms", async () => {
    const { queue, buffer, kernel } = strict;
    const out = buffer(new Int32Array(1));
    const k = kernel("kernel void k(global int *out, int n) { *out = n; }", out, Int32Array.of(42));
    for (const [index, value] of [
      [0, null],
      [1, 1],
      [1, Uint32Array.of(1)],
    ]) {
      throwsWebCL("INVALID_ARG_VALUE", () => k.setArg(index, value));
    }
    throwsWebCL("INVALID_GLOBAL_OFFSET", () => queue.enqueueNDRangeKernel(k, 1, [0, 0], [1]));
    throwsWebCL("INVALID_OPERATION", () => k.getInfo(webcl.KERNEL_PROGRAM).build());
    throwsWebCL("BUILD_PROGRAM_FAILURE", () => kernel("kernel void k(int n) { end: goto end; }"), /goto/);

    const result = new Int32Array(1);
    assert.equal(queue.enqueueNDRangeKernel(k, 1, null, [1]), undefined);
    throwsWebCL("INVALID_VALUE", () => queue.enqueueReadBuffer(out, false, 0, 3, result));
    queue.enqueueReadBuffer(out, false, 0, 4, result);
    await new Promise((resolve) => queue.finish(resolve));
    assert.equal(result[0], 42);
  });
});
