// The CPU device's workers.

import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { test } from "node:test";
import { open, range } from "./device.mjs";

const GROUPS = 4096;
const skip = availableParallelism() < 2 && "there is one core";

/** Each group records when its turn came, and each work-item counts itself. */
const TURNS = `kernel void k(global uint *turns, global uint *counts) {
  if (get_local_id(0) == 0) turns[get_group_id(0)] = atomic_inc(counts);
  atomic_inc(counts + 1);
}`;

const computeUnits = ({ webcl, context }) =>
  context.getInfo(webcl.CONTEXT_DEVICES)[0].getInfo(webcl.DEVICE_MAX_COMPUTE_UNITS);

/** Launches on new buffers, which makes the memory grow, and tells whether the groups ran in order. */
async function runsInOrder({ queue, buffer, read }, kernel) {
  const turns = buffer(new Uint32Array(GROUPS));
  const counts = buffer(new Uint32Array(2));
  kernel.setArg(0, turns);
  kernel.setArg(1, counts);
  queue.enqueueNDRangeKernel(kernel, 1, null, [64 * GROUPS], [64]);
  assert.deepEqual(await read(counts, Uint32Array), [GROUPS, 64 * GROUPS]);
  const order = await read(turns, Uint32Array);
  assert.deepEqual(
    order.toSorted((a, b) => a - b),
    range(GROUPS),
  );
  return order.every((turn, group) => turn === group);
}

test("workers take part in the launches of each kernel", { skip }, async () => {
  const device = await open({ gpu: null });
  assert.equal(computeUnits(device), availableParallelism());
  for (const _ of range(3)) {
    const kernel = device.kernel(TURNS);
    let launches = 0;
    while (await runsInOrder(device, kernel)) assert.ok(++launches < 10_000, "no worker has helped");
  }
});

test("one thread runs the groups in order", async () => {
  const device = await open({ gpu: null, threads: 1 });
  assert.equal(computeUnits(device), 1);
  assert.ok(await runsInOrder(device, device.kernel(TURNS)));
});

test("a page that is not isolated has one thread", async (t) => {
  globalThis.crossOriginIsolated = false;
  t.after(() => delete globalThis.crossOriginIsolated);
  assert.equal(computeUnits(await open({ gpu: null })), 1);
});

test("a launch ends where workers are forbidden", async (t) => {
  const device = await open({ gpu: null });
  t.mock.method(process.getBuiltinModule("node:worker_threads"), "Worker", () => assert.fail("forbidden"));
  assert.ok(await runsInOrder(device, device.kernel(TURNS)));
});
