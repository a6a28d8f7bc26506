// Buffers, sub-buffers, rectangles, images and samplers.

import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { open, range, throwsWebCL } from "./device.mjs";

const { webcl, context, queue, gpuDevice, buffer, kernel, read } = await open();
const { MEM_READ_WRITE } = webcl;
const counting = (length) => buffer(Uint8Array.from(range(length)));
const byteImage = (descriptor, data) =>
  context.createImage(
    MEM_READ_WRITE,
    { channelOrder: webcl.R, channelType: webcl.UNSIGNED_INT8, ...descriptor },
    data,
  );

describe("memory", () => {
  after(() => gpuDevice.destroy());

  it("starts as zero, and is written, copied and read at any byte", async () => {
    const [a, b] = [counting(7), context.createBuffer(MEM_READ_WRITE, 9)];
    const data = Uint8Array.of(50, 51, 52, 53);
    queue.enqueueWriteBuffer(a, false, 3, 2, data.subarray(1));
    data.fill(0);
    queue.enqueueCopyBuffer(a, b, 2, 1, 5);
    assert.deepEqual(await read(b), [0, 2, 51, 52, 5, 6, 0, 0, 0]);
    await queue.enqueueReadBuffer(b, false, 3, 2, new DataView(data.buffer, 1));
    assert.deepEqual([...data], [0, 52, 5, 0]);
  });

  it("refuses wrong sizes and overlaps, and then has not changed", async () => {
    const a = counting(8);
    throwsWebCL("INVALID_BUFFER_SIZE", () => context.createBuffer(MEM_READ_WRITE, 0));
    throwsWebCL("INVALID_BUFFER_SIZE", () => context.createBuffer(MEM_READ_WRITE, 2 ** 32 + 4));
    throwsWebCL("INVALID_VALUE", () => context.createBuffer(3, 4));
    throwsWebCL("INVALID_HOST_PTR", () => context.createBuffer(MEM_READ_WRITE, 4, new Uint8Array(3)));
    throwsWebCL("INVALID_VALUE", () => queue.enqueueWriteBuffer(a, false, 5, 4, new Uint8Array(4)));
    throwsWebCL("INVALID_VALUE", () => queue.enqueueWriteBuffer(a, false, 2 ** 32, 4, new Uint8Array(4)));
    throwsWebCL("INVALID_VALUE", () => queue.enqueueWriteBuffer(a, false, -1, 4, new Uint8Array(4)));
    throwsWebCL("INVALID_VALUE", () => queue.enqueueReadBuffer(a, false, 0, 8, new Uint8Array(4)), /array/);
    throwsWebCL("MEM_COPY_OVERLAP", () => queue.enqueueCopyBuffer(a, a, 0, 3, 4));
    throwsWebCL("INVALID_MEM_OBJECT", () => queue.enqueueCopyBuffer(a, {}, 0, 0, 4));
    const foreign = webcl.createContext().createBuffer(MEM_READ_WRITE, 4);
    throwsWebCL("INVALID_CONTEXT", () => queue.enqueueCopyBuffer(foreign, a, 0, 0, 4));
    assert.throws(() => queue.enqueueWriteBuffer(a, false, 0, 1, [1]), TypeError);
    assert.deepEqual(await read(a), range(8));
  });

  it("a sub-buffer aliases its parent, and holds a kernel in", async () => {
    const parent = buffer(new Int32Array(40));
    const part = parent.createSubBuffer(MEM_READ_WRITE, 128, 8);
    assert.equal(part.getInfo(webcl.MEM_ASSOCIATED_MEMOBJECT), parent);
    assert.equal(part.getInfo(webcl.MEM_OFFSET), 128);
    queue.enqueueNDRangeKernel(
      kernel("kernel void k(global int *a) { a[(int)get_global_id(0) - 2] = 7; }", part),
      1,
      null,
      [6],
    );
    assert.deepEqual((await read(parent, Int32Array)).slice(30, 36), [0, 0, 7, 7, 0, 0]);
    throwsWebCL("MISALIGNED_SUB_BUFFER_OFFSET", () => parent.createSubBuffer(MEM_READ_WRITE, 4, 8));
    throwsWebCL("INVALID_MEM_OBJECT", () => part.createSubBuffer(MEM_READ_WRITE, 0, 4));
    throwsWebCL("MEM_COPY_OVERLAP", () => queue.enqueueCopyBuffer(parent, part, 126, 0, 4));
  });

  it("moves rectangles, leaving the gaps alone", async () => {
    const a = counting(24);
    const host = new Uint8Array(12).fill(99);
    await queue.enqueueReadBufferRect(a, false, [1, 1, 0], [1, 0, 0], [2, 2, 2], 4, 12, 3, 0, host);
    assert.deepEqual([...host], [99, 5, 6, 99, 9, 10, 99, 17, 18, 99, 21, 22]);

    const b = counting(8);
    queue.enqueueWriteBufferRect(
      b,
      false,
      [0, 0, 0],
      [0, 0, 0],
      [1, 2, 1],
      4,
      0,
      0,
      0,
      Uint8Array.of(70, 71),
    );
    queue.enqueueCopyBufferRect(b, b, [0, 0, 0], [2, 0, 0], [2, 2, 1], 4, 0, 4, 0);
    throwsWebCL("MEM_COPY_OVERLAP", () =>
      queue.enqueueCopyBufferRect(b, b, [0, 0, 0], [1, 0, 0], [3, 2, 1], 4, 0, 3, 0),
    );
    throwsWebCL("INVALID_VALUE", () =>
      queue.enqueueCopyBufferRect(a, b, [0, 0, 0], [0, 0, 0], [2, 3, 1], 4, 0, 4, 0),
    );
    assert.deepEqual(await read(b), [70, 1, 70, 1, 71, 5, 71, 5]);
  });

  it("moves regions of images", async () => {
    const image = byteImage({ width: 3, height: 2, rowPitch: 4 }, Uint8Array.of(1, 2, 3, 99, 4, 5, 6));
    assert.deepEqual(image.getInfo(), {
      channelOrder: webcl.R,
      channelType: webcl.UNSIGNED_INT8,
      width: 3,
      height: 2,
      rowPitch: 3,
    });
    const [volume, out] = [byteImage({ type: "3d", width: 2, height: 2, depth: 2 }), counting(5)];
    queue.enqueueWriteImage(image, false, [2, 0], [1, 2], 0, Uint8Array.of(30, 60));
    queue.enqueueCopyImage(image, volume, [1, 0, 0], [0, 0, 1], [2, 2, 1]);
    queue.enqueueCopyBufferToImage(out, volume, 3, [0, 1, 0], [2, 1, 1]);
    queue.enqueueCopyImageToBuffer(image, out, [0, 0], [2, 2], 1);
    const pixels = new Uint8Array(8);
    await queue.enqueueReadImage(volume, false, [0, 0, 0], [2, 2, 2], 0, pixels);
    assert.deepEqual(
      [[...pixels], await read(out)],
      [
        [0, 0, 3, 4, 2, 30, 5, 60],
        [0, 1, 2, 4, 5],
      ],
    );

    const colours = context.createImage(MEM_READ_WRITE, { width: 1, height: 1 });
    throwsWebCL("IMAGE_FORMAT_MISMATCH", () =>
      queue.enqueueCopyImage(image, colours, [0, 0], [0, 0], [1, 1]),
    );
    throwsWebCL("INVALID_VALUE", () => queue.enqueueReadImage(image, false, [2, 0], [2, 1], 0, pixels));
    throwsWebCL("INVALID_IMAGE_SIZE", () => byteImage({ width: 0, height: 1 }));
    throwsWebCL("INVALID_HOST_PTR", () => byteImage({ width: 3, height: 3 }, pixels));
    throwsWebCL("IMAGE_FORMAT_NOT_SUPPORTED", () =>
      byteImage({ width: 1, height: 1, channelOrder: webcl.RGB }),
    );
  });

  it("a kernel samples one image and writes another", async () => {
    const source = `kernel void blend(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
      write_imagef(out, (int2)(0, 0), read_imagef(in, sampler, (float2)(1.0f, 0.5f)));
    }`;
    const input = context.createImage(
      webcl.MEM_READ_ONLY,
      { width: 2, height: 1 },
      Uint8ClampedArray.of(10, 20, 30, 255, 30, 60, 90, 255),
    );
    const output = context.createImage(webcl.MEM_WRITE_ONLY, {
      width: 1,
      height: 1,
      channelOrder: webcl.BGRA,
    });
    const sampler = context.createSampler(true, webcl.ADDRESS_REPEAT, webcl.FILTER_LINEAR);
    assert.equal(sampler.getInfo(webcl.SAMPLER_ADDRESSING_MODE), webcl.ADDRESS_REPEAT);
    queue.enqueueNDRangeKernel(kernel(source, input, sampler, output), 1, null, [1]);
    const pixel = new Uint8Array(4);
    await queue.enqueueReadImage(output, false, [0, 0], [1, 1], 0, pixel);
    assert.deepEqual([...pixel], [60, 40, 20, 255]);
    throwsWebCL("INVALID_VALUE", () =>
      context.createSampler(false, webcl.ADDRESS_REPEAT, webcl.FILTER_LINEAR),
    );
  });

  it("fills buffers with a pattern, and images with a colour", async () => {
    const a = counting(10);
    const pattern = Uint8Array.of(70, 71);
    const event = queue.enqueueFillBuffer(a, pattern, 2, 6);
    pattern.fill(0);
    assert.equal(event.getInfo(webcl.EVENT_COMMAND_TYPE), webcl.COMMAND_FILL_BUFFER);
    throwsWebCL("INVALID_VALUE", () => queue.enqueueFillBuffer(a, new Uint8Array(3), 0, 6), /pattern/);
    throwsWebCL("INVALID_VALUE", () => queue.enqueueFillBuffer(a, pattern, 1, 2), /multiples/);
    throwsWebCL("INVALID_VALUE", () => queue.enqueueFillBuffer(a, pattern, 6, 6));
    assert.deepEqual(await read(a), [0, 1, 70, 71, 70, 71, 70, 71, 8, 9]);

    const image = context.createImage(MEM_READ_WRITE, { width: 2, height: 2, channelOrder: webcl.BGRA });
    queue.enqueueFillImage(image, [1, 0.2, 0, 2], [1, 0], [1, 2]);
    throwsWebCL("INVALID_VALUE", () => queue.enqueueFillImage(image, [1, 1, 1], [0, 0], [1, 1]));
    throwsWebCL("INVALID_VALUE", () => queue.enqueueFillImage(image, [1, 1, 1, 1], [1, 0], [2, 1]));
    const pixels = new Uint8Array(16);
    await queue.enqueueReadImage(image, false, [0, 0], [2, 2], 0, pixels);
    assert.deepEqual([...pixels], [0, 0, 0, 0, 0, 51, 255, 255, 0, 0, 0, 0, 0, 51, 255, 255]);
  });

  it("a 1D image over a buffer shares its bytes", async () => {
    const pixels = counting(6);
    const image = byteImage({ type: "1d-buffer", width: 4, buffer: pixels });
    assert.equal(image.getInfo(webcl.MEM_ASSOCIATED_MEMOBJECT), pixels);
    queue.enqueueWriteBuffer(pixels, false, 2, 1, Uint8Array.of(50));
    const out = buffer(new Uint8Array(4));
    const source = `kernel void k(read_only image1d_buffer_t in, global uchar *out) {
      out[get_global_id(0)] = read_imageui(in, (int)get_global_id(0)).x;
    }`;
    queue.enqueueNDRangeKernel(kernel(source, image, out), 1, null, [4]);
    queue.enqueueFillImage(image, [9, 0, 0, 0], [3, 0], [1, 1]);
    assert.deepEqual(await read(out), [0, 1, 50, 3]);
    assert.deepEqual(await read(pixels), [0, 1, 50, 9, 4, 5]);
    throwsWebCL("INVALID_IMAGE_SIZE", () => byteImage({ type: "1d-buffer", width: 7, buffer: pixels }));
    throwsWebCL("INVALID_IMAGE_FORMAT_DESCRIPTOR", () => byteImage({ width: 2, height: 2, buffer: pixels }));
  });

  it("makes an image of every format that it lists", () => {
    const sizes = context
      .getSupportedImageFormats()
      .map((format) =>
        context.createImage(MEM_READ_WRITE, { ...format, width: 1, height: 1 }).getInfo(webcl.MEM_SIZE),
      );
    assert.deepEqual(new Set(sizes), new Set([1, 2, 4, 8, 16]));
  });

  it("gives each type of image its own MEM_TYPE", () => {
    const types = ["2d", "3d", "2d-array", "1d", "1d-array", "1d-buffer"];
    const images = types.map((type) =>
      context.createImage(webcl.MEM_READ_WRITE, { type, width: 2, height: 1 }),
    );
    assert.deepEqual(
      images.map((image) => image.getInfo(webcl.MEM_TYPE)),
      [0x10f1, 0x10f2, 0x10f3, 0x10f4, 0x10f5, 0x10f6],
    );
  });
});

it("a column of a large matrix needs only its own bytes on the way to and from the host", async (t) => {
  const { webcl, context, queue, gpuDevice } = await open();
  t.after(() => gpuDevice.destroy());
  const rows = 1024;
  const pitch = 16_384;
  const matrix = context.createBuffer(webcl.MEM_READ_WRITE, rows * pitch);
  const allocations = t.mock.method(gpuDevice, "createBuffer");
  const column = [matrix, false, [6, 0, 0], [0, 0, 0], [4, rows, 1], pitch, 0, 0, 0];
  const back = new Uint32Array(rows);
  queue.enqueueWriteBufferRect(...column, Uint32Array.from(range(rows)));
  await queue.enqueueReadBufferRect(...column, back);
  assert.deepEqual([...back], range(rows));
  const sizes = allocations.mock.calls.map((call) => call.arguments[0].size);
  assert.ok(sizes.length > 0 && Math.max(...sizes) <= 2 * back.byteLength, `${sizes}`);
});

it("large transfers, which go in pieces, keep their places among other commands", async (t) => {
  const { webcl, context, queue, kernel, gpuDevice } = await open();
  t.after(() => gpuDevice.destroy());
  const sent = new Uint32Array(9 << 20).map((_, i) => Math.imul(i, 0x9e3779b9));
  const [first, second] = [0, 1].map(() => new Uint8Array(sent.byteLength - 1));
  const buffer = context.createBuffer(webcl.MEM_READ_WRITE, sent.byteLength);
  const flip = kernel(
    "kernel void k(global uint *p, uint last) { p[last] = ~p[last]; }",
    buffer,
    sent.length - 1,
  );
  queue.enqueueWriteBuffer(buffer, false, 0, sent.byteLength, sent);
  queue.enqueueReadBuffer(buffer, false, 1, first.length, first);
  queue.enqueueNDRangeKernel(flip, 1, null, [1]);
  await queue.enqueueReadBuffer(buffer, false, 1, second.length, second);
  assert.ok(Buffer.from(sent.buffer, 1).equals(first));
  sent[sent.length - 1] ^= -1;
  assert.ok(Buffer.from(sent.buffer, 1).equals(second));
});
