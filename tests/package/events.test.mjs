// Waiting, failures that come later, and release.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { WebCLEvent } from "webcl-wgpu";
import { root } from "../support/tools.mjs";
import { open, throwsWebCL } from "./device.mjs";
import { examplesIn, promisedBy } from "./examples.mjs";

/** A device of the test's own, with a counter and a launch that adds one to it. */
async function counting(t, options) {
  const host = await open(options);
  t.after(() => host.gpuDevice?.destroy());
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

test("a read on another queue does not keep a finish from returning", async (t) => {
  const { webcl, context, readInto } = await counting(t, { strict: true });
  const [data, reading] = [Int32Array.of(-1), new WebCLEvent()];
  readInto(data, null, reading);
  context.createCommandQueue().finish();
  await new Promise((resolve) => webcl.waitForEvents([reading], resolve));
  assert.equal(data[0], 0);
});

test("a write takes its data after a read that fills the same array", async (t) => {
  const { queue, launch, buffer, read, readInto } = await counting(t);
  const [data, target] = [Int32Array.of(7, -1, 9), buffer(new Int32Array(3))];
  launch();
  readInto(data.subarray(1));
  queue.enqueueWriteBuffer(target, false, 0, 12, data);
  assert.deepEqual(await read(target, Int32Array), [7, 1, 9]);
});

test("a blocking write that cannot wait for the read into its array throws, and writes nothing", async (t) => {
  const { queue, launch, buffer, read, readInto } = await counting(t);
  const data = Int32Array.of(-1);
  const target = buffer(Int32Array.of(5));
  launch();
  const reading = readInto(data);
  throwsWebCL("INVALID_OPERATION", () => queue.enqueueWriteBuffer(target, true, 0, 4, data), /await/);
  assert.deepEqual(await read(target, Int32Array), [5]);
  await reading;
  queue.enqueueWriteBuffer(target, true, 0, 4, data);
  data[0] = 9;
  assert.deepEqual(await read(target, Int32Array), [1]);
});

for (const [device, options] of Object.entries({ GPU: {}, CPU: { gpu: null } })) {
  test(`${device}: queued launches lose none of what they print`, async (t) => {
    let text = "";
    const { queue, kernel } = await counting(t, { ...options, onPrintf: (more) => (text += more) });
    const print = kernel('kernel void k(int v) { printf("%d %d\\n", v, (int)get_global_id(0)); }', 1);
    for (let launch = 0; launch < 40; launch++) queue.enqueueNDRangeKernel(print, 1, null, [10_000]);
    await queue.finish();
    assert.equal(text.match(/^1 \d+$/gm).length, 400_000);
  });

  test(`${device}: an extension is listed just when its macro is defined`, async (t) => {
    const names = ["fp16", "fp64", "3d_image_writes", "byte_addressable_store", "int64_base_atomics"]
      .concat(["int64_extended_atomics", "global_int32_base_atomics", "local_int32_extended_atomics"])
      .map((name) => `cl_khr_${name}`);
    const source = names
      .map((name) => `#ifdef ${name}\nkernel void has_${name}(int n) {}\n#endif\n`)
      .join("");
    for (const strict of [false, true]) {
      const { webcl, context } = await counting(t, { ...options, strict });
      const [own] = context.getInfo(webcl.CONTEXT_DEVICES);
      for (const enabled of [null, "KHR_fp64", "KHR_fp16"]) {
        if (enabled) webcl.enableExtension(enabled);
        const program = context.createProgram(source);
        program.build();
        const defined = program
          .createKernelsInProgram()
          .map((k) => k.getInfo(webcl.KERNEL_FUNCTION_NAME).slice(4));
        const listed = own.getInfo(webcl.DEVICE_EXTENSIONS).split(" ");
        assert.deepEqual(
          defined,
          names.filter((name) => listed.includes(name)),
        );
        assert.equal(defined.includes("cl_khr_fp64"), enabled !== null);
        assert.equal(own.getInfo(webcl.DEVICE_DOUBLE_FP_CONFIG) !== 0, enabled !== null);
        const everywhere = webcl.getPlatforms()[0].getInfo(webcl.PLATFORM_EXTENSIONS).split(" ");
        assert.ok(everywhere.every((name) => listed.includes(name)));
      }
    }
  });

  test(`${device}: a user event holds commands back, and its failure fails them`, async (t) => {
    const { webcl, context, queue, launch, counter, read, statusOf } = await counting(t, options);
    const [good, bad] = [context.createUserEvent(), context.createUserEvent()];
    const [first, second, cancelled] = [launch([good]), launch([bad]), launch()];
    await new Promise((resolve) => setTimeout(resolve, 20));
    assert.equal(statusOf(first), webcl.QUEUED);
    cancelled.cancel();
    good.setStatus(webcl.COMPLETE);
    bad.setStatus(-1);
    throwsWebCL("INVALID_OPERATION", () => good.setStatus(webcl.COMPLETE));
    await first;
    await assert.rejects(second.then(), { name: "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST" });
    await assert.rejects(cancelled.then(), { name: "WEBCL_CANCELLED" });
    assert.deepEqual(await read(counter, Int32Array), [1]);
    await queue.finish();
  });

  test(`${device}: nothing is left waiting for a user event that is cancelled or released`, async (t) => {
    const { context, launch, counter, read } = await counting(t, options);
    const gate = context.createUserEvent();
    const [first, second] = [launch([gate]), launch([gate])];
    const nameOf = (event) => event.catch(({ name }) => name);
    first.cancel();
    assert.equal(await nameOf(first), "WEBCL_CANCELLED");
    gate.cancel();
    assert.equal(await nameOf(gate), "WEBCL_CANCELLED");
    assert.equal(await nameOf(second), "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST");
    assert.deepEqual(await read(counter, Int32Array), [0]);
    const last = nameOf(launch([context.createUserEvent()]));
    context.releaseAll();
    assert.equal(await last, "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST");
  });

  test(`${device}: a loop that awaits lets timers run, and one that polls ends`, async (t) => {
    const { webcl, launch, statusOf } = await counting(t, options);
    let hasRung = false;
    setTimeout(() => (hasRung = true));
    for (let turn = 0; turn < 1e6 && !hasRung; turn++) await launch();
    assert.ok(hasRung);
    const event = launch();
    const poll = () => {
      while (statusOf(event) !== webcl.COMPLETE);
    };
    if (device === "GPU") throwsWebCL("INVALID_OPERATION", poll, /await/);
    else poll();
    await event;
  });

  test(`${device}: transfers take shared and resizable memory`, async (t) => {
    const { queue, counter, launch, readInto } = await counting(t, options);
    for (const memory of [new SharedArrayBuffer(8), new ArrayBuffer(8, { maxByteLength: 64 })]) {
      const data = new Int32Array(memory, 4, 1).fill(41);
      queue.enqueueWriteBuffer(counter, false, 0, 4, data);
      launch();
      await readInto(data);
      assert.equal(data[0], 42);
    }
  });

  test(`${device}: an out-of-order queue passes a command that waits, and times each`, async (t) => {
    const { webcl, context, increment, counter } = await counting(t, options);
    const queue = context.createCommandQueue(
      null,
      webcl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | webcl.QUEUE_PROFILING_ENABLE,
    );
    const [gate, data] = [context.createUserEvent(), Int32Array.of(-1)];
    const held = queue.enqueueNDRangeKernel(increment, 1, null, [1], null, [gate]);
    await queue.enqueueReadBuffer(counter, false, 0, 4, data);
    assert.equal(data[0], 0);
    throwsWebCL("PROFILING_INFO_NOT_AVAILABLE", () => held.getProfilingInfo(webcl.PROFILING_COMMAND_END));
    gate.setStatus(webcl.COMPLETE);
    await held;
    const times = ["QUEUED", "SUBMIT", "START", "END"].map((name) =>
      held.getProfilingInfo(webcl[`PROFILING_COMMAND_${name}`]),
    );
    assert.deepEqual(
      times,
      times.toSorted((a, b) => a - b),
    );
    assert.ok(times[0] < times[3]);
  });

  test(`${device}: the sanitizer's findings are data, and a warm-up runs nothing`, async (t) => {
    const heard = [];
    const { context, queue, buffer, read } = await counting(t, {
      ...options,
      onFinding: (found) => heard.push(found),
    });
    const program = context.createProgram(
      "kernel void k(global int *row) {\n  row[get_global_id(0)] += 1;\n}",
    );
    await program.buildAsync(null, "-cl-sanitize");
    const [kernel, row] = [program.createKernel("k"), buffer(new Int32Array(3))];
    kernel.setArg(0, row);
    await queue.warmUp(kernel, [4]);
    const event = queue.enqueueNDRangeKernel(kernel, 1, null, [4]);
    assert.deepEqual(await read(row, Int32Array), [1, 1, 1]);
    const { code, line, object, workItem, distance } = event.getFindings()[0];
    assert.deepEqual([code, line, object, workItem, distance], ["out-of-range", 2, "row", [3, 0, 0], 4]);
    assert.deepEqual(heard, event.getFindings());
  });
}

test("an extension that was enabled on one device is defined for that device alone", async (t) => {
  const { webcl } = await counting(t);
  const devices = webcl.getPlatforms()[0].getDevices();
  devices[1].enableExtension("KHR_fp64");
  const context = webcl.createContext(devices);
  const program = context.createProgram(
    "kernel void k(global int *out) {\n#ifdef cl_khr_fp64\n*out = 64;\n#else\n*out = 32;\n#endif\n}",
  );
  program.build();
  const kernel = program.createKernel("k");
  const out = context.createBuffer(webcl.MEM_READ_WRITE, 4);
  kernel.setArg(0, out);
  const seen = new Int32Array(2);
  for (const [index, device] of devices.entries()) {
    const queue = context.createCommandQueue(device);
    queue.enqueueNDRangeKernel(kernel, 1, null, [1]);
    await queue.enqueueReadBuffer(out, false, 0, 4, seen.subarray(index));
  }
  assert.deepEqual([...seen], [32, 64]);
  assert.ok(out.getGPUBuffer().size >= 4);
});

test("the CPU device blocks", async (t) => {
  const { queue, launch, counter, readInto } = await counting(t, { gpu: null, strict: true });
  const data = new Int32Array(1);
  launch();
  queue.enqueueReadBuffer(counter, true, 0, 4, data);
  assert.equal(data[0], 1);
  launch();
  readInto(data);
  queue.finish();
  assert.equal(data[0], 2);
});

test("the CPU device's memory stays flat, whether objects are released or become garbage", () => {
  const input = `import { open } from "./tests/package/device.mjs";
    import { setFlagsFromString } from "node:v8";
    import { runInNewContext } from "node:vm";
    setFlagsFromString("--expose-gc");
    const { webcl, context, queue, kernel } = await open({ gpu: null });
    const fill = kernel("kernel void k(global int *p) { p[get_global_id(0) * 1024] = 1; }");
    const used = [];
    for (let cycle = 1; cycle <= 10000; cycle++) {
      const buffer = context.createBuffer(webcl.MEM_READ_WRITE, 1 << 18);
      fill.setArg(0, buffer);
      await queue.enqueueNDRangeKernel(fill, 1, null, [64]);
      if (cycle % 2) buffer.release();
      if (cycle % 200) continue;
      runInNewContext("gc")();
      await new Promise((resolve) => setTimeout(resolve));
      used.push(process.memoryUsage().rss);
    }
    console.log((used.at(-1) - used[9]) / 2 ** 20);`;
  // A leak of the garbage alone would be 1,000 MB.
  assert.ok(Number(runModule(input)) < 64);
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

test("the examples of the docs print what they say, and then let Node end", () => {
  const examples = [
    "README.md",
    "docs/api.md",
    "docs/calls.md",
    "docs/tutorial.md",
    "docs/webgpu.md",
  ].flatMap(examplesIn);
  assert.notEqual(examples.length, 0);
  for (const example of examples) {
    assert.equal(runModule(example), promisedBy(example));
  }
});
