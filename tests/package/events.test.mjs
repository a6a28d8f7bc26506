// Waiting, failures that come later, and release.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { WebCLEvent } from "webcl-wgpu";
import { root } from "../../scripts/tools.mjs";
import { open, throwsWebCL } from "./device.mjs";
import { examplesIn } from "./examples.mjs";

/** A device of the test's own, with a counter and a launch that adds one to it. */
async function counting(t, options) {
  const host = await open(options);
  t.after(() => host.gpuDevice.destroy());
  const counter = host.buffer(new Int32Array(1));
  const increment = host.kernel("kernel void increment(global int *n) { ++*n; }", counter);
  return {
    ...host,
    counter,
    increment,
    launch: (...events) => host.queue.enqueueNDRangeKernel(increment, 1, null, [1], null, ...events),
    readInto: (data, ...events) => host.queue.enqueueReadBuffer(counter, false, 0, 4, data, ...events),
    statusOf: (event) => event.getInfo(host.webcl.EVENT_COMMAND_EXECUTION_STATUS),
  };
}

/** What a module prints in a Node process of its own. */
function runModule(input) {
  const options = { cwd: root, input, encoding: "utf8", stdio: "pipe", timeout: 120_000 };
  return execFileSync(process.execPath, ["--input-type=module"], options);
}

test("each read sees the commands before it, and events complete in order", async (t) => {
  const { webcl, launch, readInto, statusOf } = await counting(t);
  const seen = new Int32Array(50);
  const events = [...seen.keys()].flatMap((i) => [launch(), readInto(seen.subarray(i))]);
  assert.equal(statusOf(events[0]), webcl.SUBMITTED);
  await events.at(-1);
  assert.deepEqual(
    seen,
    seen.map((_, i) => i + 1),
  );
  assert.deepEqual(new Set(events.map(statusOf)), new Set([webcl.COMPLETE]));
});

test("a command takes a blank event, once", async (t) => {
  const { webcl, queue, launch, counter, read } = await counting(t);
  const event = new WebCLEvent();
  throwsWebCL("INVALID_EVENT", () => event.getInfo(webcl.EVENT_COMMAND_TYPE));
  throwsWebCL("INVALID_EVENT_WAIT_LIST", () => launch([event]));
  assert.equal(launch(null, event), event);
  throwsWebCL("INVALID_EVENT", () => launch(null, event));
  assert.equal(event.getInfo(webcl.EVENT_COMMAND_TYPE), webcl.COMMAND_NDRANGE_KERNEL);
  assert.equal(event.getInfo(webcl.EVENT_COMMAND_QUEUE), queue);
  assert.equal(
    await new Promise((resolve) => event.setCallback(webcl.COMPLETE, (given) => resolve(given === event))),
    true,
  );
  await webcl.waitForEvents([launch([event]), queue.enqueueMarker()]);
  assert.deepEqual(await read(counter, Int32Array), [2]);
});

test("under strict, a call that would have to block for data throws", async (t) => {
  const { webcl, queue, launch, counter, readInto } = await counting(t, { strict: true });
  const data = new Int32Array(1);
  launch();
  throwsWebCL("INVALID_OPERATION", () => queue.enqueueReadBuffer(counter, true, 0, 4, data), /await/);
  const reading = new WebCLEvent();
  readInto(data, null, reading);
  throwsWebCL("INVALID_OPERATION", () => queue.finish(), /await/);
  throwsWebCL("INVALID_OPERATION", () => webcl.waitForEvents([reading]), /await/);
  await new Promise((resolve) => queue.finish(resolve));
  assert.equal(data[0], 1);
});

test("awaiting finish or waitForEvents fills the arrays of reads", async (t) => {
  const { webcl, queue, launch, counter, readInto } = await counting(t);
  const data = new Int32Array(1);
  throwsWebCL("INVALID_OPERATION", () => queue.enqueueReadBuffer(counter, true, 0, 4, data), /await/);
  const waits = [() => queue.finish(), (read) => webcl.waitForEvents([read]), () => queue.finish().finally()];
  for (const [index, wait] of waits.entries()) {
    launch();
    await wait(readInto(data));
    assert.equal(data[0], index + 1);
    queue.enqueueWriteBuffer(counter, false, 0, 4, data);
  }
});

test("a finish that is expected to block for a read is an uncaught error", () => {
  const input = `import { open } from "./tests/package/device.mjs";
    const { queue, buffer } = await open();
    const data = new Int32Array(1);
    queue.enqueueReadBuffer(buffer(data), false, 0, 4, data);
    queue.finish();`;
  assert.throws(() => runModule(input), { stderr: /finish\(\) cannot block .* await what it returns/ });
});

test("data cannot be taken from where a read has yet to land", async (t) => {
  const { webcl, context, queue, launch, buffer, kernel, read, readInto } = await counting(t);
  const data = Int32Array.of(7, -1, 9);
  const target = buffer(new Int32Array(3));
  const pixels = { width: 3, height: 1 };
  const image = context.createImage(webcl.MEM_READ_WRITE, pixels);
  const byValue = kernel("kernel void take(int n) {}");
  const writeRect = (x) =>
    queue.enqueueWriteBufferRect(target, false, [x, 0, 0], [x, 0, 0], [4, 1, 1], 0, 0, 0, 0, data);
  launch();
  const reading = readInto(data.subarray(1));
  const uses = [
    () => queue.enqueueWriteBuffer(target, false, 0, 8, data, [reading]),
    () => writeRect(4),
    () => queue.enqueueWriteImage(image, false, [0, 0], [3, 1], 0, data),
    () => buffer(new DataView(data.buffer, 7)),
    () => context.createImage(webcl.MEM_READ_WRITE, pixels, data),
    () => byValue.setArg(0, data.subarray(1, 2)),
  ];
  for (const use of uses) throwsWebCL("INVALID_OPERATION", use, /await the read/);
  queue.enqueueWriteBuffer(target, false, 0, 4, data);
  writeRect(8);
  await reading;
  for (const use of uses) use();
  assert.deepEqual(await read(target, Int32Array), [7, 1, 9]);
});

test("a read into an array that was given away rejects", async (t) => {
  const { readInto } = await counting(t);
  const data = new Int32Array(1);
  const reading = readInto(data);
  structuredClone(data, { transfer: [data.buffer] });
  await assert.rejects(reading.then(), { name: "INVALID_VALUE", message: /detached/ });
});

test("a launch that WebGPU refuses rejects its event, and reads of what it should have written", async (t) => {
  const { queue, gpuDevice, launch, counter, readInto, statusOf } = await counting(t);
  const { createShaderModule } = gpuDevice;
  Object.defineProperty(gpuDevice, "createShaderModule", {
    value: () => createShaderModule.call(gpuDevice, { code: "not WGSL" }),
  });
  const data = Int32Array.of(-1);
  const [launched, reading] = [launch(), readInto(data)];
  for (const failed of [reading, launched])
    await assert.rejects(failed.then(), { name: "WEBCL_IMPLEMENTATION_FAILURE" });
  assert.ok(statusOf(launched) < 0);
  assert.equal(data[0], -1);
  throwsWebCL("EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", () => queue.enqueueWaitForEvents([launched]));
  await assert.rejects(queue.finish(), { name: "WEBCL_IMPLEMENTATION_FAILURE" });

  queue.enqueueWriteBuffer(counter, false, 0, 4, Int32Array.of(8));
  await readInto(data);
  await queue.finish();
  assert.equal(data[0], 8);
});

test("a lost device rejects, and gives no data", async (t) => {
  const { gpuDevice, launch, readInto } = await counting(t);
  await launch();
  gpuDevice.destroy();
  const data = Int32Array.of(-1);
  await assert.rejects(async () => await readInto(data), { name: "DEVICE_NOT_AVAILABLE" });
  assert.equal(data[0], -1);
});

test("released objects refuse calls, but commands already given still run", async (t) => {
  const { webcl, context, queue, launch, counter, increment, readInto } = await counting(t);
  const data = new Int32Array(1);
  launch();
  const reading = readInto(data);
  for (const object of [counter, counter, increment, context]) object.release();
  await reading;
  assert.equal(data[0], 1);
  throwsWebCL("INVALID_MEM_OBJECT", () => readInto(data));
  throwsWebCL("INVALID_KERNEL", launch);
  throwsWebCL("INVALID_CONTEXT", () => context.createBuffer(webcl.MEM_READ_WRITE, 4));
  await queue.finish();

  webcl.releaseAll();
  throwsWebCL("INVALID_COMMAND_QUEUE", () => queue.flush());
  throwsWebCL("INVALID_EVENT", () => reading.getInfo(webcl.EVENT_CONTEXT));
  await webcl.createContext().createCommandQueue().finish();
});

test("the examples of docs/api.md print what they say, and then let Node end", () => {
  const examples = examplesIn("docs/api.md");
  assert.notEqual(examples.length, 0);
  for (const example of examples) {
    const promised = [...example.matchAll(/^console\.log.* \/\/ (.*)$/gm)].map(([, line]) => `${line}\n`);
    assert.equal(runModule(example), promised.join(""));
  }
});
