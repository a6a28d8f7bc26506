// Runs the kernels, away from the page, so that nothing they do can freeze it.

import {
  type Finding,
  type ImageType,
  init,
  type WebCL,
  WebCLBuffer,
  type WebCLCommandQueue,
  type WebCLContext,
  type WebCLDevice,
  type WebCLImage,
  type WebCLKernel,
  type WebCLSampler,
} from "webcl-wgpu";
import { arrayOf, fromUpload, type Numbers, pattern, strideOf, toPicture } from "./arrays.js";
import { landscape } from "./pictures.js";
import type { Memory, Plan, Values } from "./plan.js";
import { expose } from "./remote.js";
import { openScreen, type Screen } from "./screen.js";

const MAX_BYTES = 512 << 20;
const MAX_SIDE = 8192;

interface Session {
  plan: Plan;
  device: WebCLDevice;
  context: WebCLContext;
  queue: WebCLCommandQueue;
  kernels: WebCLKernel[];
  objects: Map<string, WebCLBuffer | WebCLImage>;
  screens: Map<string, Screen | undefined>;
  isWarm: boolean;
}

let webcl: WebCL;
let session: Session;
let printed = "";

function contents({
  arg,
  element,
  fill,
  bytes,
  sides: [width, height, depth],
}: Memory): ArrayBufferView | undefined {
  if (fill === "zeros") return undefined;
  const size = arg.kind === "image" ? 4 * width * height * depth : bytes;
  if (size > MAX_BYTES) throw new Error(`the playground fills at most ${MAX_BYTES >> 20} MB`);
  if (typeof fill === "object") return fromUpload(fill, element);
  const count = Math.ceil(size / strideOf(element) / arrayOf(element.scalar).BYTES_PER_ELEMENT);
  if (fill !== "picture") return pattern(fill, element, count);
  return fromUpload({ kind: "picture", pixels: landscape(width, height * depth) }, element);
}

function allocate(context: WebCLContext, memory: Memory, source: string): WebCLBuffer | WebCLImage {
  const [{ arg, bytes, sides }, flags] = [memory, webcl.MEM_READ_WRITE];
  try {
    const data = contents(memory);
    if (arg.kind === "buffer") return context.createBuffer(flags, data?.byteLength ?? bytes, data);
    const type = arg.typeName.replace(/^image|_t$/g, "").replace("_", "-") as ImageType;
    const suffix = source.match(new RegExp(`_image(u?i)\\s*\\(\\s*${arg.name}\\b`))?.[1];
    const channelType = suffix === "ui" ? webcl.UNSIGNED_INT8 : suffix ? webcl.SIGNED_INT8 : webcl.UNORM_INT8;
    const [width, height, depth] = [
      sides[0],
      type.startsWith("1d") ? 1 : sides[1],
      /3d|array/.test(type) ? sides[2] : 1,
    ];
    return context.createImage(flags, { type, channelType, width, height, depth }, data);
  } catch (error) {
    throw new Error(`Cannot fill ${arg.name}: ${(error as Error).message}.`);
  }
}

function sampler({ filter, addressing }: { filter: string; addressing: string }): WebCLSampler {
  const mode =
    addressing === "repeat"
      ? webcl.ADDRESS_REPEAT
      : addressing === "clamp"
        ? webcl.ADDRESS_CLAMP
        : webcl.ADDRESS_CLAMP_TO_EDGE;
  return session.context.createSampler(
    addressing === "repeat",
    mode,
    filter === "linear" ? webcl.FILTER_LINEAR : webcl.FILTER_NEAREST,
  );
}

function find(name: string): [Memory, WebCLBuffer | WebCLImage] {
  const [memory, object] = [
    session.plan.memories.find(({ arg }) => arg.name === name),
    session.objects.get(name),
  ];
  if (!memory || !object) throw new Error(`Run the kernel to see ${name}.`);
  return [memory, object];
}

async function read(name: string): Promise<{ numbers: Numbers; memory: Memory }> {
  const [memory, object] = find(name);
  const [type, size] = [arrayOf(memory.element.scalar), object.getInfo(webcl.MEM_SIZE)];
  const numbers = new type(Math.ceil(size / type.BYTES_PER_ELEMENT));
  if (object instanceof WebCLBuffer) {
    await session.queue.enqueueReadBuffer(object, false, 0, size, numbers);
  } else {
    const { width, height, depth = 1 } = object.getInfo();
    await session.queue.enqueueReadImage(object, false, [0, 0, 0], [width, height, depth], 0, numbers);
  }
  return { numbers, memory: { ...memory, fill: "" } };
}

const api = {
  /** Tells whether there is a GPU. */
  async open(wasm: WebAssembly.Module): Promise<boolean> {
    webcl ??= await init({ wasm, onPrintf: (text) => (printed += text), onFinding() {} });
    webcl.enableExtension("KHR_fp16");
    return webcl.getPlatforms()[0]?.getDevices().length === 2;
  },

  /** Builds the program and fills the buffers. */
  prepare(plan: Plan, onGpu: boolean): void {
    webcl.releaseAll();
    const context = webcl.createContext(onGpu ? webcl.DEVICE_TYPE_GPU : webcl.DEVICE_TYPE_CPU);
    const [program, queue] = [context.createProgram(plan.source), context.createCommandQueue()];
    program.build(null, plan.options);
    const kernels = plan.launches.map(({ name }) => program.createKernel(name));
    const objects = new Map(
      plan.memories.map((memory) => [memory.arg.name, allocate(context, memory, plan.source)]),
    );
    session = {
      plan,
      device: queue.getInfo(webcl.QUEUE_DEVICE),
      context,
      queue,
      kernels,
      objects,
      screens: new Map(),
      isWarm: false,
    };
  },

  /** Launches each kernel once. Buffers keep what the last step left. */
  async step(values: Values[]): Promise<{ milliseconds: number; printed: string; findings: Finding[] }> {
    const { plan, queue, kernels, objects } = session;
    const launches = plan.launches.map((launch, at) => ({
      ...launch,
      kernel: kernels[at] as WebCLKernel,
      own: values[at],
    }));
    for (const { kernel, global, local, own } of launches) {
      for (let index = 0; index < kernel.getInfo(webcl.KERNEL_NUM_ARGS); index++) {
        const { name } = kernel.getArgInfo(index);
        const value = objects.get(name) ?? own?.[name] ?? null;
        kernel.setArg(
          index,
          value && typeof value === "object" && "addressing" in value ? sampler(value) : value,
        );
      }
      if (!session.isWarm) await queue.warmUp(kernel, global, local);
    }
    [session.isWarm, printed] = [true, ""];
    const start = performance.now();
    const events = launches.map(({ kernel, global, local }) =>
      queue.enqueueNDRangeKernel(kernel, global.length, null, global, local),
    );
    await Promise.all(events);
    return {
      milliseconds: performance.now() - start,
      printed,
      findings: events.flatMap((event) => event.getFindings()),
    };
  },

  read,

  async draw(name: string): Promise<{ picture: ImageBitmap }> {
    const [[{ element, sides }, object], { device, screens }] = [find(name), session];
    const [width, height] = [Math.min(sides[0], MAX_SIDE), Math.min(sides[1], MAX_SIDE)];
    if (sides[0] > MAX_SIDE)
      throw new Error(
        `A picture can be at most ${MAX_SIDE} pixels wide. Give ${name} a length such as 256 x 256.`,
      );
    // That a read can block shows that canvases work here: some browsers lose the device over one.
    const gpu = device.canBlock() ? device.getGPUDevice() : null;
    if (gpu && !screens.has(name)) screens.set(name, openScreen(gpu, element, width, height));
    const picture = screens.get(name)?.(object.getGPUBuffer());
    return {
      picture:
        picture ?? (await createImageBitmap(toPicture((await read(name)).numbers, element, width, height))),
    };
  },
};

export type Runner = typeof api;
expose(api);
