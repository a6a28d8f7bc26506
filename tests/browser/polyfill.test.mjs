// Pages with only the polyfill's script tag added.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { launchChromium, serve, serveWithPolyfill } from "../support/chromium.mjs";
import { pngRow } from "../support/png.mjs";
import { root } from "../support/tools.mjs";

const GPU = 4;
const CPU = 2;
const browsers = { [GPU]: await launchChromium(), [CPU]: await launchChromium({ webgpu: false }) };
const pages = new Map([["/faint.png", pngRow([200, 100, 50, 3, 1, 2, 3, 0])]]);
// The polyfill takes the tests' software adapter for a GPU, unless a page sets `isSoftware`.
const AS_HARDWARE = `Object.defineProperty(globalThis.GPUAdapterInfo?.prototype ?? {}, "isFallbackAdapter", { get: () => Boolean(globalThis.isSoftware) });`;
const server = await serveWithPolyfill(
  (path) => pages.get(path) ?? readFile(join(root, path)),
  `<script>${AS_HARDWARE}</script>`,
);

/** Gives the result of `script`, run in the very next inline script. `before` comes before the polyfill. */
async function inPage(type, script, { before = "", argument } = {}) {
  pages.set(
    "/index.html",
    `<!doctype html>${before}<head></head><script>${PRELUDE}; outcome = (async () => (${script})(${JSON.stringify(argument)}))();</script>`,
  );
  const page = await browsers[type].newPage();
  try {
    await page.goto(server.origin);
    return await page.evaluate("outcome");
  } finally {
    await page.close();
  }
}

/** Gives the bytes of a PNG file and of a WebM file, which show one colour. */
function record(colour) {
  const script = async (fillStyle) => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 16, height: 16 });
    const drawing = canvas.getContext("2d");
    const paint = () =>
      Object.assign(drawing, { fillStyle, globalCompositeOperation: "copy" }).fillRect(0, 0, 16, 16);
    paint();
    const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: "video/webm;codecs=vp8" });
    const recorded = new Promise((resolve) =>
      recorder.addEventListener("dataavailable", ({ data }) => data.size > 200 && resolve(data)),
    );
    recorder.start(1000);
    setInterval(paint, 20);
    const blobs = [await new Promise((resolve) => canvas.toBlob(resolve)), await recorded];
    return Promise.all(blobs.map(async (blob) => [...new Uint8Array(await blob.arrayBuffer())]));
  };
  return inPage(CPU, script, { argument: colour });
}

const PRELUDE = `
  const SCALE = "kernel void scale(global uint *x, uint by, local uint *room) { room[0] = by; x[get_global_id(0)] *= room[0]; }";
  function open(source, ...choice) {
    const context = webcl.createContext(...choice);
    const program = context.createProgram(source);
    program.build();
    return { context, program, queue: context.createCommandQueue(), kernel: program.createKernelsInProgram()[0] };
  }
  function nameOfError(call) {
    try { call(); } catch (error) { return error.name; }
  }`;

const DIALECTS = {
  "WebCL 1.0": (data) => {
    const { context, queue, kernel } = open(SCALE);
    const buffer = context.createBuffer(WebCL.MEM_READ_WRITE, 16, data);
    [buffer, Uint32Array.of(3), Uint32Array.of(4)].forEach(
      (value, index) => void kernel.setArg(index, value),
    );
    queue.enqueueNDRangeKernel(kernel, 1, [], [4], [1]);
    queue.enqueueReadBuffer(buffer, false, 0, 16, data);
    queue.finish();
  },
  "Nokia's early dialect": (data) => {
    const context = WebCL.createContextFromType(
      [WebCL.CL_CONTEXT_PLATFORM, WebCL.getPlatformIDs()[0]],
      WebCL.CL_DEVICE_TYPE_DEFAULT,
    );
    const devices = context.getContextInfo(WebCL.CL_CONTEXT_DEVICES);
    const program = context.createProgramWithSource(SCALE);
    const queue = context.createCommandQueue(devices[0], 0);
    program.buildProgram([devices[0]], "");
    const kernel = program.createKernel("scale");
    const buffer = context.createBuffer(WebCL.CL_MEM_READ_WRITE, 16);
    kernel.setKernelArg(0, buffer);
    kernel.setKernelArg(1, 3, WebCL.types.UINT);
    kernel.setKernelArgLocal(2, 4);
    queue.enqueueWriteBuffer(buffer, false, 0, 16, data, []);
    queue.enqueueNDRangeKernel(kernel, 1, [], [4], [1], []);
    queue.enqueueReadBuffer(buffer, true, 0, 16, data, []);
  },
  "Nokia's transitional dialect": (data) => {
    const [platform] = WebCL.getPlatforms();
    const { context, queue, kernel } = open(
      "kernel void k(read_only image2d_t a, write_only image2d_t b) { int2 at = (int2)(get_global_id(0), 0); write_imageui(b, at, 3 * read_imageui(a, at)); }",
      { platform, devices: platform.getDevices()[0], deviceType: WebCL.CL_DEVICE_TYPE_ALL },
    );
    const format = { channelOrder: WebCL.CL_R, channelDataType: WebCL.CL_UNSIGNED_INT32 };
    const images = [0, 1].map(() => context.createImage(WebCL.CL_MEM_READ_WRITE, format, 4, 1, 0));
    images.forEach((image, index) => void kernel.setArg(index, image));
    const written = queue.enqueueWriteImage(images[0], false, [0, 0, 0], [4, 1, 1], 0, 0, data, []);
    const ran = queue.enqueueNDRangeKernel(kernel, 1, [], [4], [], [written]);
    queue.enqueueReadImage(images[1], true, [0, 0, 0], [4, 1, 1], 0, 0, data, [ran]);
  },
  "Samsung's dialect of 2012": (data) => {
    const cl = new WebCL();
    const context = cl.createContext();
    const devices = cl.getPlatforms()[0].getDevices(cl.DEVICE_TYPE_DEFAULT);
    const program = context.createProgram(SCALE);
    const queue = context.createCommandQueue(devices, null);
    program.buildProgram(null, null, null);
    const [kernel, from, to] = [
      program.createKernel("scale"),
      ...[data, null].map((first) => context.createBuffer(cl.MEM_READ_WRITE, 16, first)),
    ];
    kernel.setKernelArgGlobal(0, from);
    kernel.setKernelArg(1, 3, cl.KERNEL_ARG_INT);
    kernel.setKernelArgLocal(2, 4);
    queue.enqueueNDRangeKernel(kernel, null, Int32Array.of(4), Int32Array.of(1));
    queue.enqueueCopyBuffer(from, to, 16);
    return new Promise((resolve) =>
      queue.finish((into) => resolve(void queue.enqueueReadBuffer(to, true, 0, 16, into)), data),
    );
  },
  "Samsung's dialect of 2013": (data) => {
    const { context, queue, kernel } = open(SCALE, { deviceType: webcl.DEVICE_TYPE_GPU });
    const buffer = context.createBuffer(webcl.MEM_READ_WRITE, 16, data);
    kernel.setArg(0, buffer);
    kernel.setArg(1, 3, WebCLKernelArgumentTypes.UINT);
    kernel.setArg(2, 4, WebCLKernelArgumentTypes.LOCAL_MEMORY_SIZE);
    queue.enqueueNDRangeKernel(kernel, 0, Int32Array.of(4), Int32Array.of(1));
    queue.enqueueReadBuffer(buffer, true, 0, 16, data);
  },
};

describe("the polyfill", () => {
  after(() => Promise.all([server, ...Object.values(browsers)].map((each) => each.close())));

  for (const [where, type] of Object.entries({ "with WebGPU": GPU, "with no WebGPU": CPU })) {
    describe(where, () => {
      const check = (name, script, wanted, options) =>
        it(name, async () => assert.deepEqual(await inPage(type, script, options), wanted));

      for (const [name, script] of Object.entries(DIALECTS)) {
        const run = `async () => { const data = Uint32Array.of(1, 2, 3, 4), later = (${script})(data); if (later) await later; return [...data]; }`;
        check(`speaks ${name}`, run, [3, 6, 9, 12]);
      }

      check("has each class, and its default device, in the next script", () => {
        const { context, program, queue, kernel } = open(SCALE);
        const platform = webcl.getPlatforms()[0];
        const device = queue.getInfo(webcl.QUEUE_DEVICE);
        const objects = {
          WebCL: webcl,
          WebCLPlatform: platform,
          WebCLDevice: device,
          WebCLContext: kernel.getInfo(webcl.KERNEL_CONTEXT),
          WebCLCommandQueue: queue,
          WebCLProgram: program,
          WebCLKernel: kernel,
          WebCLBuffer: context.createBuffer(webcl.MEM_READ_ONLY, 4),
          WebCLImage: context.createImage(webcl.MEM_READ_ONLY, { width: 1, height: 1 }),
          WebCLSampler: context.createSampler(false, webcl.ADDRESS_CLAMP, webcl.FILTER_NEAREST),
          WebCLEvent: queue.enqueueMarker(),
          WebCLUserEvent: context.createUserEvent(),
        };
        const strangers = Object.keys(objects).filter((name) => !(objects[name] instanceof window[name]));
        webcl.releaseAll();
        const errors = Object.values(objects)
          .slice(3)
          .map((object) => nameOfError(() => object.getInfo(0)).slice(8));
        return [device.getInfo(webcl.DEVICE_TYPE), strangers, errors.join(" ")];
      }, [type, [], "CONTEXT COMMAND_QUEUE PROGRAM KERNEL MEM_OBJECT MEM_OBJECT SAMPLER EVENT EVENT"]);

      check(
        "blocks for every bit of a large, odd read",
        () => {
          const { context, queue, kernel } = open(
            "kernel void k(global uint *x) { uint i = get_global_id(0); x[i] = i * 0x9e3779b9u; }",
          );
          const words = Uint32Array.from({ length: 2_500_000 }, (_, i) => Math.imul(i, 0x9e3779b9));
          const buffer = context.createBuffer(webcl.MEM_WRITE_ONLY, words.byteLength);
          const wanted = new Uint8Array(words.buffer, 3);
          const got = new Uint8Array(words.byteLength - 5);
          kernel.setArg(0, buffer);
          queue.enqueueNDRangeKernel(kernel, 1, null, [words.length]);
          queue.enqueueReadBuffer(buffer, true, 3, got.length, got);
          return got.findIndex((byte, at) => byte !== wanted[at]);
        },
        -1,
      );

      check(
        "stops an endless kernel with the page's budget, and then runs a good one",
        async () => {
          const { context, queue, kernel } = open(
            "kernel void k(global int *p, int stop) { while (p[0] != stop) p[1]++; p[2] = 7; }",
          );
          const buffer = context.createBuffer(webcl.MEM_READ_WRITE, 12);
          const data = new Int32Array(3);
          const run = (stop) => {
            kernel.setArg(0, buffer);
            kernel.setArg(1, stop);
            return queue.enqueueNDRangeKernel(kernel, 1, null, [1 << 20]);
          };
          const stopped = await run(1).then(null, (error) => error.name);
          run(1);
          const blocked = nameOfError(() => queue.enqueueReadBuffer(buffer, true, 0, 12, data));
          await queue.finish(() => {});
          run(0);
          queue.enqueueReadBuffer(buffer, true, 0, 12, data);
          return [stopped, blocked, data[2]];
        },
        ["WEBCL_BUDGET_EXCEEDED", "WEBCL_BUDGET_EXCEEDED", 7],
        { before: "<script>WEBCL_OPTIONS = { budget: 0.5 }</script>" },
      );

      check(
        "matches a model of memory under random calls",
        async () => {
          const { runModel } = await import("/tests/host/model.mjs");
          const devices = webcl.getPlatforms()[0].getDevices();
          const counts = [
            await runModel(webcl, devices.slice(0, 1), 100, 300),
            await runModel(webcl, devices, 101, 300),
          ];
          return counts.every(({ compared }) => compared > 20);
        },
        true,
      );

      check("exchanges pixels with a canvas, and bytes with WebGL", () => {
        const { context, queue } = open(SCALE);
        const [from, to] = [0, 1].map(() => new OffscreenCanvas(2, 1).getContext("2d"));
        from.putImageData(new ImageData(Uint8ClampedArray.of(1, 2, 3, 255, 4, 5, 6, 255), 2), 0, 0);
        const refusal = nameOfError(() => context.createImage(webcl.MEM_READ_ONLY, from.canvas));
        for (const name of ["WEBCL_html_image", "KHR_gl_sharing"]) webcl.enableExtension(name);
        queue.enqueueReadImage(
          context.createImage(webcl.MEM_READ_ONLY, from.canvas),
          true,
          [1, 0],
          [1, 1],
          to.canvas,
        );

        const gl = document.createElement("canvas").getContext("webgl");
        const shared = open(SCALE, gl);
        const vertices = gl.createBuffer();
        const data = Uint32Array.of(1, 0xfedc);
        gl.bindBuffer(gl.ARRAY_BUFFER, vertices);
        gl.bufferData(gl.ARRAY_BUFFER, 8, gl.DYNAMIC_DRAW);
        const buffer = shared.context.createFromGLBuffer(webcl.MEM_READ_WRITE, vertices);
        gl.bufferSubData(gl.ARRAY_BUFFER, 0, data);
        [buffer, 0x10001, 4].forEach((value, index) => void shared.kernel.setArg(index, value));
        shared.queue.enqueueAcquireGLObjects([buffer]);
        shared.queue.enqueueNDRangeKernel(shared.kernel, 1, null, [2], [1]);
        shared.queue.enqueueReleaseGLObjects([buffer]);
        shared.queue.enqueueReadBuffer(
          shared.context.createFromGLBuffer(webcl.MEM_READ_ONLY, vertices),
          true,
          0,
          8,
          data,
        );
        return [refusal, [...to.getImageData(0, 0, 1, 1).data], [...data]];
      }, ["WEBCL_EXTENSION_NOT_ENABLED", [4, 5, 6, 255], [0x10001, 0xfedcfedc]]);

      check("writes a texture of any format back to WebGL, whatever the flags say", () => {
        webcl.enableExtension("KHR_gl_sharing");
        const gl = document.createElement("canvas").getContext("webgl2");
        gl.getExtension("EXT_color_buffer_float");
        const { context, queue, kernel } = open(
          "kernel void k(write_only image2d_t to) { write_imagef(to, (int2)(1, 0), (float4)(1, 0.2f, 0.4f, 1)); }",
          gl,
        );
        gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
        return [gl.RGB8, gl.RG8, gl.RGBA8, gl.R32F].map((format) => {
          const texture = gl.createTexture();
          gl.bindTexture(gl.TEXTURE_2D, texture);
          gl.texStorage2D(gl.TEXTURE_2D, 1, format, 2, 1);
          const image = context.createFromGLTexture(webcl.MEM_WRITE_ONLY, gl.TEXTURE_2D, 0, texture);
          gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
          gl.clearColor(0, 1, 0, 1);
          gl.clear(gl.COLOR_BUFFER_BIT);
          kernel.setArg(0, image);
          queue.enqueueAcquireGLObjects([image]);
          queue.enqueueNDRangeKernel(kernel, 1, null, [1]);
          queue.enqueueReleaseGLObjects([image]);
          const pixels = format === gl.R32F ? new Float32Array(8) : new Uint8Array(8);
          gl.readPixels(0, 0, 2, 1, gl.RGBA, format === gl.R32F ? gl.FLOAT : gl.UNSIGNED_BYTE, pixels);
          return pixels.join(" ");
        });
      }, [
        "0 255 0 255 255 51 102 255",
        "0 255 0 255 255 51 0 255",
        "0 255 0 255 255 51 102 255",
        "0 0 0 1 1 0 0 1",
      ]);

      check("takes an image at its natural size, with straight alpha, in either order of channels", async () => {
        webcl.enableExtension("WEBCL_html_image");
        const { context, queue } = open(SCALE);
        const picture = Object.assign(new Image(), { src: "/faint.png", style: "width: 40px" });
        await document.documentElement.appendChild(picture).decode();
        const swapped = Object.assign(new WebCLImageDescriptor(), {
          channelOrder: webcl.BGRA,
          width: 2,
          height: 1,
        });
        const images = [picture, swapped].map((source) => context.createImage(webcl.MEM_READ_ONLY, source));
        queue.enqueueWriteImage(images[1], true, [0, 0], [2, 1], picture);
        return images.map((image) => {
          const pixels = new Uint8Array(image.getInfo(webcl.MEM_SIZE));
          queue.enqueueReadImage(image, true, [0, 0], [2, 1], 0, pixels);
          return pixels.join(" ");
        });
      }, ["200 100 50 3 1 2 3 0", "50 100 200 3 3 2 1 0"]);

      check("takes three components for a vector of four, but not two", () => {
        const { context, queue, kernel } = open(
          "kernel void k(global float4 *out, float4 a, int4 b, ulong4 c) { out[0] = a; out[1] = convert_float4(b); out[2] = convert_float4(c); }",
        );
        const out = new Float32Array(12).fill(9);
        const buffer = context.createBuffer(webcl.MEM_READ_WRITE, out.byteLength, out);
        kernel.setArg(0, buffer);
        kernel.setArg(1, Float32Array.of(0, 1, 2, 3, 9).subarray(1, 4));
        kernel.setKernelArg(2, [4, 5, 6], WebCL.types.INT_V);
        kernel.setArg(3, Uint32Array.of(7, 0, 8, 0, 0, 1));
        queue.enqueueNDRangeKernel(kernel, 1, null, [1]);
        queue.enqueueReadBuffer(buffer, true, 0, out.byteLength, out);
        return [...out, nameOfError(() => kernel.setArg(1, Float32Array.of(1, 2)))];
      }, [1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 2 ** 32, 0, "INVALID_ARG_SIZE"]);

      check(
        "reports groups of 256, and runs larger ones",
        () => {
          const { context, program, queue, kernel } = open(
            `kernel void k(global uint *size) { *size = get_local_size(0) * get_local_size(1); }
           kernel __attribute__((reqd_work_group_size(32, 16, 1))) void fixed() {}`,
          );
          const device = queue.getInfo(webcl.QUEUE_DEVICE);
          const limit = kernel.getWorkGroupInfo(device, webcl.KERNEL_WORK_GROUP_SIZE);
          const size = new Uint32Array(1);
          const buffer = context.createBuffer(webcl.MEM_READ_WRITE, 4);
          kernel.setArg(0, buffer);
          const launched = (local) => {
            queue.enqueueNDRangeKernel(kernel, 2, null, local, local);
            queue.enqueueReadBuffer(buffer, true, 0, 4, size);
            return size[0];
          };
          return {
            device: device.getDeviceInfo(WebCL.CL_DEVICE_MAX_WORK_GROUP_SIZE),
            items: device.getInfo(webcl.DEVICE_MAX_WORK_ITEM_SIZES),
            fixed: program.createKernel("fixed").getKernelWorkGroupInfo(device, webcl.KERNEL_WORK_GROUP_SIZE),
            derived: launched([limit / 16, limit / 16]),
            larger: launched([32, 32]),
          };
        },
        { device: 256, items: [256, 256, 256], fixed: 512, derived: 256, larger: 1024 },
      );

      check("keeps to the slice pitches of 3D images", () => {
        const { context, queue } = open(SCALE);
        const format = { channelOrder: WebCL.CL_R, channelDataType: WebCL.CL_UNSIGNED_INT32 };
        const pixels = Uint32Array.of(1, 2, 0, 3, 4, 0, 5, 6, 0);
        const image = context.createImage3D(WebCL.CL_MEM_READ_WRITE, format, 2, 1, 3, 0, 12, pixels);
        queue.enqueueWriteImage(image, false, [1, 0, 1], [1, 1, 2], 0, 8, Uint32Array.of(7, 0, 8), []);
        const out = new Uint32Array(10).fill(9);
        queue.enqueueReadImage(image, true, [0, 0, 0], [2, 1, 3], 0, 16, out, []);
        return [...out];
      }, [1, 2, 9, 9, 3, 7, 9, 9, 5, 8]);

      check("lists the old constants, and ends a loop that polls", () => {
        const event = open(SCALE).queue.enqueueMarker();
        while (event.getInfo(webcl.EVENT_COMMAND_EXECUTION_STATUS) !== webcl.COMPLETE);
        return ["CL_DEVICE_NAME", "DEVICE_NAME"].map((name) => new Map(Object.entries(WebCL)).get(name));
      }, [0x102b, 0x102b]);
    });
  }

  it("refuses a foreign image, a foreign video and a tainted canvas, unless CORS allows them", async (t) => {
    const files = await record("red");
    const foreign = await serve((path) => Buffer.from(files[Number(path.endsWith(".webm"))]));
    t.after(() => foreign.close());
    const script = async (origin) => {
      for (const name of ["WEBCL_html_image", "WEBCL_html_video"]) webcl.enableExtension(name);
      const { context, queue } = open(SCALE);
      const load = (tag, src, crossOrigin) =>
        new Promise((resolve, onerror) => {
          const onload = () => resolve(element);
          const element = Object.assign(document.createElement(tag), { crossOrigin, onload, onerror, src });
          element.requestVideoFrameCallback?.(onload);
        });
      const outcomes = [];
      for (const [query, crossOrigin] of [
        ["", null],
        ["?access-control-allow-origin=*", "anonymous"],
      ]) {
        const image = await load("img", `${origin}/red.png${query}`, crossOrigin);
        const video = await load("video", `${origin}/red.webm${query}`, crossOrigin);
        const canvas = document.createElement("canvas");
        canvas.getContext("2d").drawImage(image, 0, 0);
        for (const source of [image, video, canvas]) {
          const pixel = new Uint8Array(4);
          const read = () =>
            queue.enqueueReadImage(
              context.createImage(webcl.MEM_READ_ONLY, source),
              true,
              [0, 0],
              [1, 1],
              0,
              pixel,
            );
          outcomes.push(nameOfError(read) ?? (pixel[0] > 200 && pixel[1] < 50 ? "red" : pixel.join()));
        }
      }
      return outcomes;
    };
    assert.deepEqual(await inPage(GPU, script, { argument: foreign.origin }), [
      ...Array(3).fill("SECURITY_ERR"),
      ...Array(3).fill("red"),
    ]);
  });

  it("refuses a video that has no frame yet, and takes a transparent frame", async () => {
    const webm = Buffer.from((await record("transparent"))[1]);
    const firstCluster = webm.indexOf(Buffer.from("1f43b675", "hex"));
    const script = async ([header, frames]) => {
      webcl.enableExtension("WEBCL_html_video");
      const { context } = open(SCALE);
      const next = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve));
      const source = new MediaSource();
      const video = Object.assign(document.createElement("video"), { src: URL.createObjectURL(source) });
      const create = () => nameOfError(() => context.createImage(webcl.MEM_READ_ONLY, video)) ?? "created";
      await next(source, "sourceopen");
      const stream = source.addSourceBuffer("video/webm;codecs=vp8");
      stream.appendBuffer(Uint8Array.from(header));
      await Promise.all([next(video, "loadedmetadata"), next(stream, "updateend")]);
      const outcomes = [video.videoWidth, create()];
      stream.appendBuffer(Uint8Array.from(frames));
      await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
      return [...outcomes, create()];
    };
    const argument = [[...webm.subarray(0, firstCluster)], [...webm.subarray(firstCluster)]];
    assert.deepEqual(await inPage(CPU, script, { argument }), [16, "INVALID_HOST_PTR", "created"]);
  });

  it("gives no data from a lost device, and the CPU device goes on", async () => {
    const script = async () => {
      const read = ({ context, queue }, blocking, before) => {
        const buffer = context.createBuffer(webcl.MEM_READ_WRITE, 4, Int32Array.of(5));
        const data = Int32Array.of(-1);
        before?.();
        return new Promise((resolve) => resolve(queue.enqueueReadBuffer(buffer, blocking, 0, 4, data))).then(
          () => data[0],
          (error) => [error instanceof WebCLException, data[0]],
        );
      };
      const gpu = open(SCALE);
      const lose = () => gpu.queue.getInfo(webcl.QUEUE_DEVICE).getGPUDevice().destroy();
      return [
        await read(gpu, true),
        await read(gpu, true, lose),
        await read(open(SCALE, webcl.DEVICE_TYPE_CPU), true),
      ];
    };
    assert.deepEqual(await inPage(GPU, script), [5, [true, -1], 5]);
  });

  it("prefers the CPU device where canvas reads are noisy, and refuses to block on the GPU", async () => {
    const before = `<script>{
      const { readPixels } = WebGL2RenderingContext.prototype;
      WebGL2RenderingContext.prototype.readPixels = function (...args) { readPixels.apply(this, args); args[6][999] ^= 1; };
    }</script>`;
    const script = async () => {
      const { context, queue } = open(SCALE, webcl.DEVICE_TYPE_GPU);
      const buffer = context.createBuffer(webcl.MEM_READ_WRITE, 4, Int32Array.of(5));
      const data = new Int32Array(1);
      const refusal = nameOfError(() => queue.enqueueReadBuffer(buffer, true, 0, 4, data));
      await queue.enqueueReadBuffer(buffer, false, 0, 4, data);
      return [
        webcl
          .getPlatforms()[0]
          .getDevices()
          .map((device) => device.getInfo(webcl.DEVICE_TYPE)),
        refusal,
        data[0],
      ];
    };
    assert.deepEqual(await inPage(GPU, script, { before }), [[CPU, GPU], "INVALID_OPERATION", 5]);
  });

  it("prefers the CPU device to a software adapter", async () => {
    const script = () =>
      [webcl.DEVICE_TYPE_DEFAULT, webcl.DEVICE_TYPE_GPU].map((type) =>
        webcl.getPlatforms()[0].getDevices(type)[0].getInfo(webcl.DEVICE_TYPE),
      );
    assert.deepEqual(await inPage(GPU, script, { before: "<script>isSoftware = true</script>" }), [CPU, GPU]);
  });

  it("says what a content security policy lacks", async () => {
    pages.set("/policy.html", "<!doctype html><head></head>");
    const page = await browsers[CPU].newPage();
    const [error] = await Promise.all([
      page.waitForEvent("pageerror"),
      page.goto(`${server.origin}/policy.html?content-security-policy=script-src 'self' 'unsafe-inline'`),
    ]);
    await page.close();
    assert.match(error.message, /add 'wasm-unsafe-eval' to script-src/);
  });

  it("blocks on the GPU in a classic worker", async () => {
    pages.set(
      "/worker.js",
      `${AS_HARDWARE} importScripts("/webcl-polyfill.js"); ${PRELUDE}
      webcl.ready.then(() => {
        const data = Uint32Array.of(1, 2, 3, 4);
        (${DIALECTS["WebCL 1.0"]})(data);
        postMessage([webcl.getPlatforms()[0].getDevices()[0].getInfo(webcl.DEVICE_TYPE), ...data]);
      }).catch((error) => postMessage(String(error)));`,
    );
    const script = () =>
      new Promise((resolve) =>
        new Worker("/worker.js").addEventListener("message", ({ data }) => resolve(data)),
      );
    assert.deepEqual(await inPage(GPU, script), [GPU, 3, 6, 9, 12]);
  });
});
