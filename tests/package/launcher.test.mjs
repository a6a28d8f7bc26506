// Imported kernels: which calls their precompiled shaders serve, and that the full package takes over the rest.

import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { describe as describeSource, init, WebCL } from "webcl-wgpu";
import { configure } from "webcl-wgpu/kernels";
import { openDawn } from "../support/dawn.mjs";
import { headersBeside, readPlans } from "../support/suites.mjs";
import { root } from "../support/tools.mjs";
import { range } from "./device.mjs";
import { importFile, importSource, openApp } from "./imports.mjs";

const app = await openApp({ hasDefaultLimits: true });
const webcl = await init({ device: app.device });
after(() => app.device.destroy());

/** Gives what the calls in `body` had compiled, in a session of their own. */
async function compiledFor(source, body, options, configuration) {
  const kernels = await importSource(source, options);
  configure({ device: app.device, ...configuration });
  Object.assign(app.compiled, { bundled: 0, full: 0 });
  await body(kernels);
  return Object.keys(app.compiled)
    .filter((origin) => app.compiled[origin] > 0)
    .join(" and ");
}

describe("a precompiled shader", () => {
  it("serves any global size and offset of a kernel that ignores its groups, with one pipeline", async () => {
    const source = "kernel void count(global uint *n) { atomic_add(n, get_global_id(0)); }";
    const origin = await compiledFor(source, async ({ count }) => {
      const n = Uint32Array.of(0);
      for (const grid of [1, 257, [3, 5, 7], { global: 6, local: 3, offset: 10 }]) await count(grid, n);
      assert.equal(n[0], 0 + 128 * 257 + 3 * 35 + 75);
    });
    assert.deepEqual([origin, app.compiled.bundled], ["bundled", 1]);
  });

  it("has the local size that the full package then also gives its kernel", async () => {
    const source = "kernel void k(global int *a, global int *b) { a[get_global_id(0)] = get_local_size(0); }";
    for (const [k, wanted] of [
      [{}, 64],
      [{ localSize: [32] }, 32],
      [{ localSize: [32], precompile: false }, 32],
    ]) {
      const [separate, aliased] = [new Int32Array(512), new Int32Array(512)];
      const calls = (kernels) =>
        Promise.all([kernels.k(512, separate, [0]), kernels.k(512, aliased, aliased)]);
      await compiledFor(source, calls, { kernels: { k } });
      assert.deepEqual([separate[511], aliased[511]], [wanted, wanted]);
    }
  });

  it("that follows a kernel of the full package is in time for the first frame", async () => {
    const source = "kernel void a(global int *p) { p[0]++; } kernel void b(global int *p) { p[1] = p[0]; }";
    const frame = async ({ a, b }) => {
      const p = app.buffer(new Int32Array(4));
      await b.warmUp(1, p);
      await a.warmUp(1, p);
      const calls = [a(1, p), b(1, p)];
      assert.deepEqual(await app.read(p), [1, 1, 0, 0]);
      await Promise.all(calls);
    };
    await compiledFor(source, frame, { kernels: { a: { precompile: false } } });
  });

  it("is made for the plugin's sizes and formats", async () => {
    const source = `kernel void k(global uint *out, local uint *tile, read_only image2d_t image) {
      tile[get_local_id(0)] = read_imageui(image, (int2)(get_local_id(0), 0)).x;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = tile[1 - get_local_id(0)];
    }`;
    const format = { channelOrder: WebCL.R, channelType: WebCL.UNSIGNED_INT8 };
    const options = {
      kernels: { k: { localSize: [2], localArgs: { tile: 8 }, imageFormats: { image: format } } },
    };
    const narrow = { ...format, width: 2, data: Uint8Array.of(3, 4) };
    const wide = { ...narrow, channelType: WebCL.UNSIGNED_INT16, data: Uint16Array.of(3, 4) };
    for (const [tile, image, origin, wanted] of [
      [8, narrow, "bundled", [4, 3]],
      [4, narrow, "full", [0, 3]],
      [8, wide, "full", [4, 3]],
    ]) {
      const out = [9, 9];
      assert.equal(
        await compiledFor(source, ({ k }) => k({ global: 2, local: 2 }, out, tile, image), options),
        origin,
      );
      assert.deepEqual(out, wanted);
    }
  });

  it("takes twenty buffers within WebGPU's default limits", async () => {
    const parameters = range(20).map((i) => `global int *p${i}`);
    const body = range(20).map((i) => `p${i}[i] += ${i};`);
    const source = `kernel void k(${parameters}) { int i = get_global_id(0); ${body.join("")} }`;
    const origin = await compiledFor(source, async ({ k }) => {
      const arrays = range(20).map((i) => new Int32Array(i + 1).fill(100));
      const args = arrays.map((array, i) => (i % 2 ? app.buffer(array) : array));
      await k(32, ...args);
      for (const [i, arg] of args.entries()) {
        assert.deepEqual(i % 2 ? await app.read(arg) : [...arg], Array(i + 1).fill(100 + i));
      }
    });
    assert.equal(origin, "bundled");
  });

  it("runs on a device of its own, and says when that is lost", async () => {
    const { twice } = await importSource("kernel void twice(global int *x) { *x *= 2; }");
    const adapter = await openDawn().requestAdapter();
    const requestDevice = adapter.requestDevice.bind(adapter);
    let own;
    adapter.requestDevice = async (descriptor) => (own = await requestDevice(descriptor));
    configure({ gpu: { requestAdapter: async () => adapter } });
    const x = [21];
    await twice(1, x);
    own.destroy();
    await own.lost;
    await assert.rejects(twice(1, x), { name: "DEVICE_NOT_AVAILABLE" });
    assert.deepEqual(x, [42]);
  });
});

describe("the full package takes over", () => {
  it("for printf and program variables", async () => {
    const source =
      'int calls; kernel void say(int n) { printf("%d", n); } kernel void next(global int *n) { *n = ++calls; }';
    let printed = "";
    const n = [0];
    const calls = ({ say, next }) => Promise.all([next(1, n), say(1, 4), next(1, n), say(1, 2)]);
    const onPrintf = (text) => (printed += text);
    assert.equal(await compiledFor(source, calls, { buildOptions: "-cl-std=CL3.0" }, { onPrintf }), "full");
    assert.deepEqual([printed, n], ["42", [2]]);
  });

  it("for aliased buffers, in order with the calls around it", async () => {
    const source =
      "kernel void k(global int *a, global int *b, int digit) { *a = *b * 10 + digit + (a == b); }";
    const [a, b] = range(2).map(() => app.buffer(Int32Array.of(0)));
    const calls = ({ k }) => Promise.all([k(1, a, b, 1), k(1, a, a, 1), k(1, b, a, 3), k(1, a, b, 4)]);
    assert.equal(await compiledFor(source, calls), "bundled and full");
    assert.deepEqual(await app.read(a), [1234]);
  });

  it("for a buffer that ends within one of the shader's vectors", async () => {
    const source = "kernel void k(global int4 *v, global int *out) { *out = v[1].x; v[0] += 1; }";
    for (const [length, origin] of [
      [8, "bundled"],
      [5, "full"],
    ]) {
      const out = [0];
      assert.equal(
        await compiledFor(source, ({ k }) => k(1, app.buffer(Int32Array.from(range(length))), out)),
        origin,
      );
      assert.deepEqual(out, [4]);
    }
  });

  it("for more groups or local memory than the device has", async () => {
    const source = `kernel void last(global uint *n) { if (get_global_id(0) + 1 == get_global_size(0)) *n = get_global_id(0); }
      kernel void roomy(global uint *n) { local uint all[8000]; all[*n] = 5; barrier(CLK_LOCAL_MEM_FENCE); *n = all[n[1]]; }`;
    const options = { kernels: { last: { localSize: [1] }, roomy: { localSize: [1] } } };
    const n = Uint32Array.of(7999, 7999);
    assert.equal(await compiledFor(source, ({ roomy }) => roomy(1, n), options), "full");
    assert.equal(n[0], 5);
    assert.equal(await compiledFor(source, ({ last }) => last(70_000, n), options), "full");
    assert.equal(n[0], 69_999);
  });

  it("when the watchdog stops a launch on arrays, and starts again from their first contents", async () => {
    const source =
      "kernel void k(global uint *p, uint n) { p[0] += 7; for (uint i = 0; i < n; i++) p[1] += p[2] ^ i; }";
    const p = Uint32Array.of(0, 0, 1);
    const count = 2 ** 26 + 2;
    assert.equal(await compiledFor(source, ({ k }) => k(1, p, count)), "bundled and full");
    // The loop adds up the numbers below `count`, in another order.
    assert.deepEqual([...p], [7, ((count * (count - 1)) / 2) % 2 ** 32, 1]);
  });

  it("after the watchdog has stopped a launch on the app's buffer, which fails with those that read it", async () => {
    const source = `kernel void k(global uint *p) { p[1] = 7; for (uint n = p[0]; n != 1; p[2]++) n = n % 2 ? 3 * n + 1 : n / 2; }
      kernel void copy(global uint *to, global const uint *from) { *to = from[2]; }`;
    const origin = await compiledFor(source, async ({ k, copy }) => {
      const p = app.buffer(new Uint32Array(3));
      const stopped = [k(1, p), copy(1, app.buffer(new Uint32Array(1)), p)];
      await Promise.all(stopped.map((call) => assert.rejects(call, /partly written/)));
      app.device.queue.writeBuffer(p, 0, Uint32Array.of(27, 0, 0));
      await k(1, p);
      assert.deepEqual(await app.read(p), [27, 7, 111]);
    });
    assert.equal(origin, "bundled and full");
  });
});

function toArgument(arg, parameter) {
  const data = new DataView(Uint8Array.from(arg.bytes ?? []).buffer);
  switch (arg.kind) {
    case "null":
      return parameter.kind === "local" ? arg.size : null;
    case "image":
      return { ...arg, data, channelOrder: WebCL[arg.channelOrder], channelType: WebCL[arg.channelType] };
    case "sampler": {
      const [addressing, filter] = [arg.addressing, arg.filter].map((name) =>
        name.toLowerCase().replaceAll("_", "-"),
      );
      return { normalized: arg.normalized, addressing, filter };
    }
    default:
      return data;
  }
}

describe("the self-checking kernels, imported", () => {
  const plans = readPlans([`${root}tests/cases`]).filter((plan) => !plan.skip && !plan.expectBuildFail);
  const served = { all: 0, bundled: 0 };

  // Two shaders for one kernel may round differently, so outputs with a tolerance are left out.
  const isExact = ({ expected }) => expected?.tolerance === 0;

  for (const { sourcePath, source, buildOptions: flags, ...plan } of plans) {
    const launches = plan.launches.filter(({ expectFail, args }) => !expectFail && args.some(isExact));
    if (launches.length === 0) continue;
    it(sourcePath.replace(root, ""), async () => {
      const buildOptions = `-D cl_khr_fp64 -D cl_khr_fp16 ${flags}`;
      const options = { fileName: sourcePath, buildOptions, includes: headersBeside(sourcePath) };
      const described = await describeSource(source, options);
      const kernels = {};
      for (const { name, args, usesGroups } of described.kernels) {
        const launch = launches.find(({ kernel }) => kernel === name);
        const locals = launch?.args.filter(({ index }) => args[index].kind === "local") ?? [];
        const localArgs = Object.fromEntries(locals.map(({ index, size }) => [args[index].name, size]));
        kernels[name] = {
          precompile: Boolean(launch),
          localArgs,
          localSize: (usesGroups && launch?.local) || undefined,
        };
      }
      const module = await importFile(sourcePath, { buildOptions, kernels });
      configure({ device: app.device });
      for (const { name, kernel, args, global, local, offset } of launches) {
        const parameters = Object.values(module[kernel].args);
        const checked = args.filter(isExact);
        const outputsOf = async (kernels) => {
          const values = [];
          for (const arg of args) values[arg.index] = toArgument(arg, parameters[arg.index]);
          await kernels[kernel]({ global, local, offset }, ...values);
          return checked.map(({ index }) => [
            ...new Uint8Array((values[index].data ?? values[index]).buffer),
          ]);
        };
        const before = app.compiled.full;
        const outputs = await outputsOf(module);
        served.all++;
        if (app.compiled.full === before) served.bundled++;
        // Padding and NaNs may have other bytes, which must then be those that the full package gives.
        if (
          isDeepStrictEqual(
            outputs,
            checked.map(({ expected }) => expected.bytes),
          )
        )
          continue;
        assert.deepEqual(outputs, await outputsOf(await webcl.compile(source, options)), name);
      }
    });
  }

  it("mostly need no compiler", (test) => {
    test.diagnostic(`${served.bundled} of ${served.all} launches compiled nothing`);
    assert.ok(served.bundled > 0.8 * served.all);
  });
});
