// The app's own device, buffers and textures, on Dawn.

import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { deviceDescriptor } from "webcl-wgpu";
import { openDawn, readBack } from "../support/dawn.mjs";
import { open, range, throwsWebCL } from "./device.mjs";

const gpu = openDawn();
const device = await (await gpu.requestAdapter()).requestDevice();
const ownKeys = Reflect.ownKeys(device);
const uncaptured = [];
device.addEventListener("uncapturederror", ({ error }) => uncaptured.push(error.message));
const { webcl, context, queue, gpuDevice, buffer, kernel, read } = await open({ device });
const { STORAGE, COPY_SRC, COPY_DST, VERTEX } = GPUBufferUsage;
const share = (own) => context.createFromGPUBuffer(webcl.MEM_READ_WRITE, own);

function appBuffer(words, usage = STORAGE | COPY_SRC | COPY_DST) {
  const own = device.createBuffer({ size: 4 * words.length, usage, mappedAtCreation: true });
  new Uint32Array(own.getMappedRange()).set(words);
  own.unmap();
  return own;
}

async function appWords(own) {
  const bytes = await readBack(device, own.size, (encoder, to) =>
    encoder.copyBufferToBuffer(own, 0, to, 0, own.size),
  );
  return [...new Uint32Array(bytes)];
}

async function appPixels(texture, pixelBytes) {
  const { width, height, depthOrArrayLayers: depth } = texture;
  const bytesPerRow = Math.ceil((width * pixelBytes) / 256) * 256;
  const bytes = await readBack(device, bytesPerRow * height * depth, (encoder, buffer) =>
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow, rowsPerImage: height }, [
      width,
      height,
      depth,
    ]),
  );
  return range(height * depth).flatMap((row) => [
    ...new Uint8Array(bytes, row * bytesPerRow, width * pixelBytes),
  ]);
}

function appTexture(format, size, pixelBytes, bytes, dimension = "2d") {
  const usage = GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ format, size, usage, dimension });
  const layout = { bytesPerRow: size[0] * pixelBytes, rowsPerImage: size[1] };
  if (bytes) device.queue.writeTexture({ texture }, Uint8Array.from(bytes), layout, size);
  return texture;
}

const STEPS = `kernel void k(global uint *p, uint steps) {
  uint x = p[get_global_id(0)];
  for (uint n = 0; n != steps; n++) x = x * 3 + 1;
  p[get_global_id(0)] = x;
}`;
function stepped(start, steps) {
  let x = start;
  for (let n = 0; n < steps; n++) x = (Math.imul(x, 3) + 1) >>> 0;
  return x;
}

describe("the app's objects", () => {
  after(() => device.destroy());

  it("its device is the GPU device, with that device's own limits", async () => {
    assert.equal(gpuDevice, device);
    const [ours] = context.getInfo(webcl.CONTEXT_DEVICES);
    assert.equal(ours.getInfo(webcl.DEVICE_MAX_MEM_ALLOC_SIZE), device.limits.maxStorageBufferBindingSize);
    const out = buffer(new Uint32Array(1));
    const source = `kernel void k(global uint *out) {
      local uint tile[8192];
      for (int i = get_local_id(0); i < 8192; i += 1024) tile[i] = i;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_add(out, tile[8191 - get_local_id(0)]);
    }`;
    queue.enqueueNDRangeKernel(kernel(source, out), 1, null, [1024], [1024]);
    assert.deepEqual(await read(out, Uint32Array), [1024 * 8191 - (1023 * 1024) / 2]);
    await assert.rejects(open({ device: {} }), /must be a GPUDevice/);
  });

  it("a device that was made by deviceDescriptor has the adapter's limits", async () => {
    const adapter = await gpu.requestAdapter();
    const best = await adapter.requestDevice(deviceDescriptor(adapter));
    for (const name of [
      "maxBufferSize",
      "maxStorageBuffersPerShaderStage",
      "maxComputeWorkgroupStorageSize",
    ]) {
      assert.equal(best.limits[name], adapter.limits[name]);
    }
    assert.equal(best.features.has("subgroups"), adapter.features.has("subgroups"));
    best.destroy();
  });

  it("frames of the app's writes, launches and the app's reads need no await", async () => {
    const own = appBuffer(range(20_000));
    const k = kernel(STEPS, share(own), 500);
    const frames = range(40).map((frame) => {
      device.queue.writeBuffer(own, 0, Uint32Array.of(frame));
      queue.enqueueNDRangeKernel(k, 1, null, [20_000]);
      return appWords(own);
    });
    for (const [frame, words] of (await Promise.all(frames)).entries()) {
      assert.deepEqual([words[0], words.at(-1)], [stepped(frame, 500), stepped(19_999, 500 * (frame + 1))]);
    }
    await queue.finish();
  });

  it("a launch that needs more room for its state than the one before it is not held back", async () => {
    const [small, large] = [appBuffer([1]), appBuffer(range(50_000))];
    const source = STEPS.replace("n != steps", "n != steps && x != 0xdeadbeef");
    queue.enqueueNDRangeKernel(kernel(source, share(small), 200_000), 1, null, [1]);
    queue.enqueueNDRangeKernel(kernel(source, share(large), 1000), 1, null, [50_000]);
    const [first, second] = await Promise.all([appWords(small), appWords(large)]);
    assert.deepEqual([first[0], second.at(-1)], [stepped(1, 200_000), stepped(49_999, 1000)]);
    await queue.finish();
  });

  it("an endless launch on its buffer is stopped", async () => {
    const impatient = await open({ device, budget: 0.1 });
    const own = impatient.context.createFromGPUBuffer(webcl.MEM_READ_WRITE, appBuffer([1]));
    const k = impatient.kernel("kernel void k(global volatile uint *p) { while (*p) {} }", own);
    await assert.rejects(async () => await impatient.queue.enqueueNDRangeKernel(k, 1, null, [1]), {
      name: "WEBCL_BUDGET_EXCEEDED",
    });
  });

  it("a buffer's last words are reached at any size, and nothing past them", async () => {
    const source = `kernel void k(global uint *p, global uint4 *out) {
      uint4 first = vload4(0, p);
      out[0] = ((global uint4 *)p)[0] + first;
      out[1] = (uint4)(p[4], p[5], p[6], p[7]);
      ((global uint4 *)p)[1] = 9;
    }`;
    for (const length of [5, 6, 7, 8]) {
      const words = range(length).map((i) => i + 1);
      const [own, out] = [appBuffer(words), buffer(new Uint32Array(8))];
      queue.enqueueNDRangeKernel(kernel(source, share(own), out), 1, null, [1]);
      assert.deepEqual(await read(out, Uint32Array), [2, 4, 6, 8, ...[4, 5, 6, 7].map((i) => words[i] ?? 0)]);
      assert.deepEqual(await appWords(own), length === 8 ? [1, 2, 3, 4, 9, 9, 9, 9] : words);
    }
  });

  it("more buffers than the device can bind are packed, whatever their sizes and usages", async () => {
    const names = range(12).map((i) => `p${i}`);
    const source = `kernel void k(${names.map((name) => `global uint *${name}`)}) {
      ${names.map((name, i) => `${name}[2] += ${names.at(i - 1)}[0];`).join("")}
    }`;
    const all = range(12).map((i) => share(appBuffer([i, 0, 100], STORAGE)));
    queue.enqueueNDRangeKernel(kernel(source, ...all), 1, null, [1]);
    for (const [i, each] of all.entries()) {
      assert.deepEqual(await read(each, Uint32Array), [i, 0, 100 + ((i + 11) % 12)]);
    }
  });

  it("a buffer that allows no copies is still read, written, filled and copied", async () => {
    const [a, b] = range(2).map(() => share(appBuffer([1, 2, 3, 4, 5], STORAGE | VERTEX)));
    queue.enqueueWriteBuffer(a, false, 4, 6, Uint8Array.of(7, 0, 0, 0, 8, 0));
    queue.enqueueFillBuffer(a, Uint32Array.of(0), 12, 4);
    queue.enqueueCopyBuffer(a, b, 4, 0, 16);
    assert.deepEqual(await read(a, Uint32Array), [1, 7, 8, 0, 5]);
    assert.deepEqual(await read(b, Uint32Array), [7, 8, 0, 5, 5]);
  });

  it("one buffer that is wrapped twice is one buffer, and outlives its wrappers", async () => {
    const own = appBuffer([5, 0]);
    const source = "kernel void k(global uint *a, global uint *b) { a[0]++; b[1] = b[0] + (a == b); }";
    const other = webcl.createContext();
    const program = other.createProgram(source);
    program.build();
    const k = program.createKernel("k");
    for (const index of [0, 1]) k.setArg(index, other.createFromGPUBuffer(webcl.MEM_READ_WRITE, own));
    await other.createCommandQueue().enqueueNDRangeKernel(k, 1, null, [1]);
    other[Symbol.dispose]();
    throwsWebCL("INVALID_KERNEL", () => k.getArgInfo(0));
    assert.deepEqual(await appWords(own), [6, 7]);
  });

  it("a buffer that cannot serve is refused, and one that is destroyed fails only its own launch", async () => {
    throwsWebCL("INVALID_VALUE", () => share(appBuffer([1], VERTEX)), /STORAGE/);
    throwsWebCL(
      "INVALID_BUFFER_SIZE",
      () => share(device.createBuffer({ size: 6, usage: STORAGE })),
      /multiple of 4/,
    );
    assert.throws(() => share(new Uint32Array(1)), /expected a GPUBuffer/);
    const both = webcl.createContext(webcl.DEVICE_TYPE_ALL);
    throwsWebCL("INVALID_CONTEXT", () => both.createFromGPUBuffer(webcl.MEM_READ_WRITE, appBuffer([1])));

    const [gone, kept] = [appBuffer([1]), appBuffer([1])];
    const ours = buffer(Uint32Array.of(1));
    const k = kernel("kernel void k(global uint *p) { ++*p; }");
    const all = [share(kept), ours, share(gone), share(kept)];
    gone.destroy();
    const events = all.map((each) => {
      k.setArg(0, each);
      return queue.enqueueNDRangeKernel(k, 1, null, [1]);
    });
    const names = (await Promise.allSettled(events)).map(({ reason }) => reason?.name);
    assert.deepEqual(names, [undefined, undefined, "INVALID_MEM_OBJECT", undefined]);
    assert.deepEqual([await appWords(kept), await read(ours, Uint32Array)], [[3], [2]]);
  });

  it("one of our own buffers, wrapped, is that buffer", async () => {
    const ours = buffer(Uint32Array.of(5, 0));
    const source = "kernel void k(global uint *a, global uint *b) { a[0]++; b[1] = b[0] + (a == b); }";
    queue.enqueueNDRangeKernel(kernel(source, ours, share(ours.getGPUBuffer())), 1, null, [1]);
    assert.deepEqual(await read(ours, Uint32Array), [6, 7]);
  });

  it("a launch is in time behind a loop on our own memory, even if it has as many buffers as can be bound", async () => {
    const names = range(8).map((i) => `p${i}`);
    const source = `kernel void k(${names.map((name) => `global uint *${name}`)}) { ${names.map((name) => `++*${name};`).join("")} }`;
    const own = names.map(() => appBuffer([0, 0, 0, 0]));
    const k = kernel(source, ...own.map(share));
    const loop = kernel(
      STEPS.replace("n != steps", "n != steps && x != 0xdeadbeef"),
      buffer(Uint32Array.of(1)),
      50_000,
    );
    queue.enqueueNDRangeKernel(loop, 1, null, [1]);
    queue.enqueueNDRangeKernel(k, 1, null, [1]);
    for (const words of await Promise.all(own.map(appWords))) assert.equal(words[0], 1);
    await queue.finish();
  });

  it("a texture that is read and then written behind a suspended launch gives its old pixels", async () => {
    const [texture, next] = [1, 2].map((value) => appTexture("r32uint", [1, 1, 1], 4, [value, 0, 0, 0]));
    const replacement = context.createFromGPUTexture(webcl.MEM_READ_ONLY, next);
    const loop = kernel(
      STEPS.replace("n != steps", "n != steps && x != 0xdeadbeef"),
      buffer(Uint32Array.of(1)),
      4e7,
    );
    queue.enqueueNDRangeKernel(loop, 1, null, [1]);
    const saved = context.createFromGPUTexture(webcl.MEM_READ_ONLY, texture);
    queue.enqueueCopyImageToGPUTexture(replacement, texture);
    const pixel = new Uint32Array(1);
    await queue.enqueueReadImage(saved, false, [0, 0], [1, 1], 0, pixel);
    assert.deepEqual([pixel[0], (await appPixels(texture, 4))[0]], [1, 2]);
  });

  for (const [format, pixelBytes, size, dimension] of [
    ["r8unorm", 1, [3, 5, 1]],
    ["rg8uint", 2, [129, 3, 2]],
    ["bgra8unorm", 4, [64, 2, 1]],
    ["rgba8unorm-srgb", 4, [67, 3, 1]],
    ["rgba16uint", 8, [5, 4, 3], "3d"],
    ["rgba32uint", 16, [1, 1, 1]],
  ]) {
    it(`a texture of ${size.join(" x ")} in ${format} goes in and out`, async () => {
      const bytes = range(size[0] * size[1] * size[2] * pixelBytes).map((i) => (i * 7 + (i >> 8)) & 255);
      const source = appTexture(format, size, pixelBytes, bytes, dimension);
      const image = context.createFromGPUTexture(webcl.MEM_READ_WRITE, source);
      const seen = new Uint8Array(bytes.length);
      await queue.enqueueReadImage(image, false, [0, 0, 0], size, 0, seen);
      assert.deepEqual([...seen], bytes);

      const target = appTexture(format, size, pixelBytes, undefined, dimension);
      const second = context.createImage(webcl.MEM_READ_WRITE, { ...image.getInfo(), rowPitch: 0 });
      queue.enqueueCopyGPUTextureToImage(source, second);
      queue.enqueueCopyImageToGPUTexture(second, target);
      assert.deepEqual(await appPixels(target, pixelBytes), bytes);
    });
  }

  it("a texture gets what a kernel wrote, also if that was suspended on the way", async () => {
    const source = `kernel void k(read_only image2d_t from, write_only image2d_t to, uint steps) {
      int2 at = (int2)(get_global_id(0), 0);
      uint x = read_imageui(from, at).x;
      for (uint n = 0; n != steps && x != 0xdeadbeef; n++) x = x * 3 + 1;
      write_imageui(to, at, x);
    }`;
    const [from, target] = [[1, 0, 0, 0], undefined].map((bytes) =>
      appTexture("r32uint", [1, 1, 1], 4, bytes),
    );
    const images = [from, target].map((texture) =>
      context.createFromGPUTexture(webcl.MEM_READ_WRITE, texture),
    );
    for (const steps of [3, 20_000_000]) {
      queue.enqueueNDRangeKernel(kernel(source, ...images, steps), 1, null, [1]);
      await queue.enqueueCopyImageToGPUTexture(images[1], target);
      assert.equal(Buffer.from(await appPixels(target, 4)).readUInt32LE(), stepped(1, steps));
    }
  });

  it("frames that call a kernel with loops on textures need no await", async () => {
    const { k } =
      await webcl.compile(`kernel void k(read_only image2d_t from, write_only image2d_t to, uint steps) {
      uint x = read_imageui(from, (int2)0).x;
      for (uint n = 0; n != steps && x != 0xdeadbeef; n++) x = x * 3 + 1;
      write_imageui(to, (int2)0, x);
    }`);
    const [from, to] = range(2).map(() => appTexture("r32uint", [1, 1, 1], 4));
    await k.warmUp(1, from, to, 1);
    const calls = [];
    const frames = range(4).map((frame) => {
      device.queue.writeTexture({ texture: from }, Uint32Array.of(frame), {}, [1]);
      calls.push(k(1, from, to, 50_000));
      return appPixels(to, 4);
    });
    const seen = (await Promise.all(frames)).map((bytes) => Buffer.from(bytes).readUInt32LE());
    assert.deepEqual(
      seen,
      range(4).map((frame) => stepped(frame, 50_000)),
    );
    await Promise.all(calls);
  });

  it("a texture that does not suit says why", () => {
    const texture = appTexture("rgba8unorm", [2, 2, 1], 4);
    const image = (descriptor) =>
      context.createImage(webcl.MEM_READ_WRITE, { width: 2, height: 2, ...descriptor });
    const copy = (image) => () => queue.enqueueCopyImageToGPUTexture(image, texture);
    throwsWebCL("IMAGE_FORMAT_MISMATCH", copy(image({ channelOrder: webcl.BGRA })), /rgba8unorm/);
    throwsWebCL("INVALID_VALUE", copy(image({ width: 3 })), /3 x 2 x 1/);
    const from = (texture) => () => context.createFromGPUTexture(webcl.MEM_READ_ONLY, texture);
    throwsWebCL("IMAGE_FORMAT_NOT_SUPPORTED", from(appTexture("rgb10a2unorm", [2, 2, 1], 4)), /rgb10a2unorm/);
    const usage = GPUTextureUsage.TEXTURE_BINDING;
    throwsWebCL(
      "INVALID_VALUE",
      from(device.createTexture({ format: "r8unorm", size: [1], usage })),
      /COPY_SRC/,
    );
  });

  it("the device has seen no error of ours, and is as it was", async () => {
    webcl.releaseAll();
    assert.deepEqual(await appWords(appBuffer([3])), [3]);
    assert.deepEqual(uncaptured, []);
    assert.deepEqual(Reflect.ownKeys(device), ownKeys);
  });
});

it("a profiled launch lasts as long as the GPU's timestamps say, however late the host looks", async () => {
  const { webcl, context, gpuDevice, buffer, kernel } = await open();
  assert.ok(gpuDevice.features.has("timestamp-query"));
  const queue = context.createCommandQueue(null, webcl.QUEUE_PROFILING_ENABLE);
  const event = queue.enqueueNDRangeKernel(kernel(STEPS, buffer(new Uint32Array(1)), 1), 1, null, [1]);
  const marker = queue.enqueueMarker();
  // By the host's clock, the launch could not end before this wait has.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
  await marker;
  const [queued, start, end] = ["QUEUED", "START", "END"].map((name) =>
    event.getProfilingInfo(webcl[`PROFILING_COMMAND_${name}`]),
  );
  assert.ok(queued <= start && start < end && end < start + 1e9, `${[queued, start, end]}`);
  gpuDevice.destroy();
});

it("many profiled launches share their readbacks, and each has its own time", async (t) => {
  const { webcl, context, gpuDevice, buffer, kernel } = await open();
  const queue = context.createCommandQueue(null, webcl.QUEUE_PROFILING_ENABLE);
  const steps = kernel(STEPS, buffer(new Uint32Array(1)), 1);
  const maps = t.mock.method(GPUBuffer.prototype, "mapAsync");
  const events = Array.from({ length: 600 }, () => queue.enqueueNDRangeKernel(steps, 1, null, [1]));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
  await queue.finish();
  assert.ok(maps.mock.callCount() > 0 && maps.mock.callCount() < 60, `${maps.mock.callCount()} maps`);
  let last = 0;
  for (const event of events) {
    const start = event.getProfilingInfo(webcl.PROFILING_COMMAND_START);
    const end = event.getProfilingInfo(webcl.PROFILING_COMMAND_END);
    assert.ok(last <= start && start < end && end < start + 1e9, `${[last, start, end]}`);
    last = end;
  }
  gpuDevice.destroy();
});
