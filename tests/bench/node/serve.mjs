// The package's column of the benchmark: runs the jobs that `../src/node.rs` sends, on the device `gpu` or `cpu`.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { init } from "webcl-wgpu";

const onGpu = process.argv[2] === "gpu";
const gpu = onGpu ? (await import("../../support/dawn.mjs")).openDawn() : undefined;
// `--one-core` sets this variable.
const webcl = await init({ gpu, background: false, threads: process.env.RAYON_NUM_THREADS });
let context, queue, objects, launches;

const calls = {
  async describe() {
    const info = (await gpu?.requestAdapter())?.info;
    return `${info ? `${info.device}, ${info.description}, through Dawn` : "the CPU device"} in Node ${process.version}`;
  },

  load({ folder, job }) {
    context?.releaseAll();
    context = webcl.createContext(onGpu ? webcl.DEVICE_TYPE_GPU : webcl.DEVICE_TYPE_CPU);
    queue = context.createCommandQueue();
    const program = context.createProgram(job.source, { includes: job.includes });
    program.build(null, job.options);
    objects = job.memories.map(({ input, size, image }) => {
      const data = input ? readFileSync(join(folder, input)) : undefined;
      const flags = webcl.MEM_READ_WRITE;
      return image ? context.createImage(flags, image, data) : context.createBuffer(flags, size, data);
    });
    launches = job.launches.map(({ kernel: name, global, local, args }) => {
      const kernel = program.createKernel(name);
      for (const [index, arg] of args.entries()) {
        kernel.setArg(index, objects[arg.memory] ?? arg.local ?? Uint8Array.from(arg.value).buffer);
      }
      return { kernel, global, local };
    });
  },

  async run(times) {
    for (let run = 0; run < times; run++) {
      for (const { kernel, global, local } of launches) {
        queue.enqueueNDRangeKernel(kernel, global.length, null, global, local);
      }
    }
    await queue.finish();
  },

  async read({ memory, file }) {
    const object = objects[memory];
    const bytes = new Uint8Array(object.getInfo(webcl.MEM_SIZE));
    if (object.getInfo(webcl.MEM_TYPE) === webcl.MEM_OBJECT_BUFFER) {
      await queue.enqueueReadBuffer(object, false, 0, bytes.length, bytes);
    } else {
      const { width, height } = object.getInfo();
      await queue.enqueueReadImage(object, false, [0, 0], [width, height], 0, bytes);
    }
    writeFileSync(file, bytes);
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [call, argument] = JSON.parse(line);
  let reply;
  try {
    reply = { value: await calls[call](argument) };
  } catch (error) {
    reply = { error: `${error.name}: ${error.message}` };
  }
  console.log(`reply: ${JSON.stringify(reply)}`);
}
process.exit();
