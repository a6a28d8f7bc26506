// Compiling on the compiler's thread and with `createComputePipelineAsync`, and the code that launches run meanwhile.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { open, range } from "./device.mjs";

/** Also lists the shaders that are compiled from here on, by how their pipelines are made. */
async function watching(t, options) {
  const session = await open(options);
  const { gpuDevice } = session;
  t.after(() => gpuDevice.destroy());
  const shaders = { sync: [], async: [] };
  const sources = new Map();
  const prototype = Object.getPrototypeOf(gpuDevice);
  gpuDevice.createShaderModule = (descriptor) => {
    const module = prototype.createShaderModule.call(gpuDevice, descriptor);
    sources.set(module, descriptor.code);
    return module;
  };
  for (const [kind, name] of [
    ["sync", "createComputePipeline"],
    ["async", "createComputePipelineAsync"],
  ]) {
    gpuDevice[name] = (descriptor) => {
      shaders[kind].push(sources.get(descriptor.compute.module));
      return prototype[name].call(gpuDevice, descriptor);
    };
  }
  return { ...session, shaders };
}

const ADD = "kernel void k(global uint *p, uint by) { p[get_global_id(0)] += by; }";

test("one warm-up serves later grids, offsets and buffer sizes", async (t) => {
  const { webcl, queue, buffer, kernel, read, shaders } = await watching(t);
  const k = kernel(ADD, buffer(new Uint32Array(4)), 3);
  await queue.warmUp(k, [4]);
  assert.equal(shaders.async.length, 1);
  for (const [size, global, offset] of [
    [4, 4, 0],
    [1000, 1000, 0],
    [1009, 997, 7],
    [5, 300, 2],
    [1 << 20, 1 << 20, 0],
  ]) {
    const p = buffer(new Uint32Array(size));
    k.setArg(0, p);
    queue.enqueueNDRangeKernel(k, 1, [offset], [global]);
    assert.deepEqual(
      await read(p, Uint32Array),
      range(size).map((i) => (i >= offset && i < offset + global ? 3 : 0)),
    );
  }
  const whole = buffer(new Uint32Array(33));
  k.setArg(0, whole.createSubBuffer(webcl.MEM_READ_WRITE, 128, 4));
  queue.enqueueNDRangeKernel(k, 1, null, [4]);
  assert.deepEqual(await read(whole, Uint32Array), [...Array(32).fill(0), 3]);
  assert.deepEqual(shaders.sync, []);
});

test("a kernel that uses its groups keeps the local size that it would have had", async (t) => {
  const { queue, buffer, kernel, read, shaders } = await watching(t);
  const p = buffer(new Uint32Array(30));
  const k = kernel(
    "kernel void k(global uint *p) { p[get_global_id(0)] = get_local_size(0) * 100 + get_num_groups(0); }",
    p,
  );
  await queue.warmUp(k, [10], [5]);
  queue.enqueueNDRangeKernel(k, 1, null, [30], [5]);
  assert.deepEqual(await read(p, Uint32Array), Array(30).fill(506));
  assert.deepEqual(shaders.sync, []);
  queue.enqueueNDRangeKernel(k, 1, null, [30]);
  assert.deepEqual(await read(p, Uint32Array), Array(30).fill(3001));
});

test("a warmed-up kernel is suspended and resumed without compiling", async (t) => {
  const { queue, buffer, kernel, read, shaders } = await watching(t);
  const p = buffer(Uint32Array.of(1));
  const k = kernel(
    "kernel void k(global uint *p, uint n) { uint x = *p; while (n-- && x != 0xdeadbeef) x = x * 3 + 1; *p = x; }",
    p,
    1,
  );
  await queue.warmUp(k, [1]);
  k.setArg(1, 5_000_000);
  queue.enqueueNDRangeKernel(k, 1, null, [1]);
  const expected = range(5_000_000).reduce((x) => (Math.imul(x, 3) + 1) >>> 0, 1);
  assert.deepEqual(await read(p, Uint32Array), [expected]);
  assert.deepEqual(shaders.sync, []);
});

test("code without guards comes from the background while the general code runs", async (t) => {
  const { queue, buffer, kernel, read, shaders } = await watching(t);
  const k = kernel(ADD, buffer(new Uint32Array(4)), 1);
  await queue.warmUp(k, [4]);
  const p = buffer(new Uint32Array(1 << 19));
  k.setArg(0, p);
  let launches = 0;
  while (shaders.async.length < 2) {
    assert.ok(++launches < 5000, "no better code came");
    await queue.enqueueNDRangeKernel(k, 1, null, [1 << 19]);
    await sleep(0);
  }
  assert.deepEqual(
    shaders.async.map((wgsl) => wgsl.includes("p_bytes")),
    [true, false],
  );
  assert.deepEqual(shaders.sync, []);
  assert.deepEqual(new Set(await read(p, Uint32Array)), new Set([launches]));
});

test("a host that never yields gets its best code all the same", async (t) => {
  const { queue, buffer, kernel, shaders } = await watching(t);
  const k = kernel(ADD, buffer(new Uint32Array(4)), 1);
  await queue.warmUp(k, [4]);
  for (let launches = 0; shaders.sync.length === 0; launches++) {
    assert.ok(launches < 1e6, "no better code came");
    queue.enqueueNDRangeKernel(k, 1, null, [4]);
  }
  await queue.finish();
});

for (const [name, options] of [
  ["GPU", {}],
  ["CPU", { gpu: null }],
  ["GPU, with no worker", { background: false }],
]) {
  test(`builds and warm-ups give their diagnostics, on the ${name}`, async (t) => {
    const { webcl, context, queue, gpuDevice, buffer, kernel, read } = await open(options);
    t.after(() => gpuDevice?.destroy());
    const includes = {
      "lib/é.h": "typedef struct { int a[2]; } Pair; constant int table[] = { 4, 5, VALUE };",
    };
    const source = '#include "lib/é.h"\nkernel void k(global Pair *p) { p->a[1] = table[p->a[0]]; }';
    const program = context.createProgram(source, { includes });
    await assert.rejects(program.buildAsync(), { name: "BUILD_PROGRAM_FAILURE", message: /lib\/é\.h:1:67/ });
    assert.equal(program.getDiagnostics()[0].code, "undeclared-name");
    await assert.rejects(program.buildAsync(null, "-D"), { name: "INVALID_BUILD_OPTIONS" });
    await program.buildAsync(null, "-DVALUE=6");
    const [k, pair] = [program.createKernel("k"), buffer(Int32Array.of(2, 0))];
    k.setArg(0, pair);
    await queue.warmUp(k, [1]);
    queue.enqueueNDRangeKernel(k, 1, null, [1]);
    assert.deepEqual(await read(pair, Int32Array), [2, 6]);

    const huge = kernel(
      "kernel void k(global int *p) { local int all[1 << 20]; all[*p] = 1; *p = all[p[1]]; }",
      pair,
    );
    await assert.rejects(async () => await queue.warmUp(huge, [1]), {
      name: "INVALID_PROGRAM_EXECUTABLE",
      message: /source\.cl:1/,
    });
    assert.equal(
      program.getBuildInfo(context.getInfo(webcl.CONTEXT_DEVICES)[0], webcl.PROGRAM_BUILD_STATUS),
      0,
    );
  });
}

test("a warm-up holds up no command, can be cancelled, and is finished by a call that blocks for it", async () => {
  const { webcl, queue, buffer, kernel } = await open({ gpu: null });
  const p = buffer(Uint32Array.of(1));
  const status = (event) => event.getInfo(webcl.EVENT_COMMAND_EXECUTION_STATUS);
  const [first, second] = range(2).map(() => queue.warmUp(kernel(ADD, p, 1), [1]));
  queue.finish();
  assert.equal(status(first), webcl.SUBMITTED);
  second.cancel();
  webcl.waitForEvents([first]);
  assert.equal(status(first), webcl.COMPLETE);
  await assert.rejects(async () => await second, { name: "WEBCL_CANCELLED" });
});

test("a struct whose members nest each other twice over reaches the compiler's thread and comes back", async () => {
  const { context } = await open({ gpu: null });
  const types = range(24).map((i) => `typedef struct { S${i} a, b; } S${i + 1};`);
  const program = context.createProgram(`typedef char S0; ${types.join("")} kernel void k(global S24 *p) {}`);
  await program.buildAsync();
  assert.equal(program.createKernel("k").getArgInfo(0).size, 2 ** 24);
});
