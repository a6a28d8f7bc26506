// A plan on one device: its program, its buffers and its launches.

import {
  type Diagnostic,
  type Finding,
  WebCL,
  WebCLBuffer,
  type WebCLCommandQueue,
  type WebCLContext,
  type WebCLDevice,
  type WebCLEvent,
  type WebCLImage,
  type WebCLKernel,
  type WebCLProgram,
  type WebCLSampler,
} from "webcl-wgpu";
import { placeOf } from "../place.js";
import { encode } from "../plan/element.js";
import {
  type Argument,
  type Bytes,
  byteLength,
  type Launch,
  type Memory,
  type Moment,
  numbersAt,
  type Plan,
} from "../plan/plan.js";
import type { View } from "../sketch/sketch.js";
import { imageFormat, samplerModes } from "./constants.js";
import type { Devices } from "./devices.js";
import { initialBytes } from "./fill.js";
import { checkPicture, seenAs, toPicture } from "./picture.js";
import { openScreen, type Screen } from "./screen.js";
import type { Timer } from "./timer.js";

/** After so many launches the session waits, so that any number of repeats takes little memory and can be stopped. */
const BATCH = 256;

export interface Timing {
  milliseconds: number;
  /** The time is by the host's clock, and includes the way to the GPU and back. */
  includesWaiting: boolean;
}

interface Resident {
  memory: Memory;
  object: WebCLBuffer | WebCLImage;
  initial?: Bytes;
}

type Counters = Record<"round" | "repeat", number>;

function regionOf(memory: Memory): number[] {
  const { width, height, depth } = imageFormat(memory);
  return [width, height, depth];
}

export class Session {
  /** This has the first finding of each kind at each place. */
  readonly findings = new Map<string, Finding>();
  readonly #plan: Plan;
  readonly #device: WebCLDevice;
  readonly #timer?: Timer;
  readonly #context: WebCLContext;
  readonly #queue: WebCLCommandQueue;
  readonly #program: WebCLProgram;
  readonly #kernels = new Map<string, WebCLKernel>();
  readonly #residents = new Map<string, Resident>();
  readonly #samplers = new Map<string, WebCLSampler>();
  readonly #screens = new Map<string, Screen | undefined>();
  #running: WebCLEvent[] = [];
  #isWarm = false;
  #isCancelled = false;

  constructor({ webcl, gpu, cpu, timer }: Devices, plan: Plan) {
    this.#plan = plan;
    this.#device = plan.device === "gpu" && gpu ? gpu : cpu;
    this.#timer = this.#device === gpu ? timer : undefined;
    this.#context = webcl.createContext(this.#device);
    this.#queue = this.#context.createCommandQueue();
    this.#program = this.#context.createProgram(plan.source);
    try {
      this.#program.build(null, plan.options);
      for (const kernel of this.#program.createKernelsInProgram()) {
        this.#kernels.set(kernel.getInfo(WebCL.KERNEL_FUNCTION_NAME), kernel);
      }
      for (const memory of plan.memories) this.#residents.set(memory.name, this.#allocate(memory));
    } catch (error) {
      this.close();
      throw error;
    }
  }

  #allocate(memory: Memory): Resident {
    const initial = initialBytes(memory);
    const flags = WebCL.MEM_READ_WRITE;
    if (!memory.image)
      return { memory, initial, object: this.#context.createBuffer(flags, byteLength(memory), initial) };
    const { order, channel, ...sides } = imageFormat(memory);
    const descriptor = {
      ...sides,
      type: memory.image.type,
      channelOrder: WebCL[order],
      channelType: WebCL[channel],
    };
    return { memory, initial, object: this.#context.createImage(flags, descriptor, initial) };
  }

  #resident(name: string): Resident {
    const resident = this.#residents.get(name);
    if (!resident) throw new Error(`There is no buffer called ${name}.`);
    return resident;
  }

  memory(name: string): Memory {
    return this.#resident(name).memory;
  }

  #sampler(arg: Argument & { kind: "sampler" }): WebCLSampler {
    const key = JSON.stringify(arg);
    const [addressing, filter] = samplerModes(arg);
    const sampler =
      this.#samplers.get(key) ??
      this.#context.createSampler(arg.isNormalised, WebCL[addressing], WebCL[filter]);
    this.#samplers.set(key, sampler);
    return sampler;
  }

  #valueOf(arg: Argument, moment: Moment, counters: Counters): Parameters<WebCLKernel["setArg"]>[1] {
    switch (arg.kind) {
      case "memory":
        return this.#resident(arg.name).object;
      case "local":
        return arg.bytes;
      case "sampler":
        return this.#sampler(arg);
      case "value":
        return encode(arg.element, arg.numbers).buffer;
      case "moment":
        return encode(arg.element, numbersAt(moment, arg)).buffer;
      case "counter":
        return encode(arg.element, [counters[arg.from]]).buffer;
    }
  }

  #kernelFor({ kernel: name, args }: Launch, moment: Moment, counters: Counters): WebCLKernel {
    const kernel = this.#kernels.get(name);
    if (!kernel) throw new Error(`On this device, the program has no kernel called ${name}.`);
    for (const [index, arg] of args.entries()) kernel.setArg(index, this.#valueOf(arg, moment, counters));
    return kernel;
  }

  /** Waits for all the commands so far, so that what they printed has come, and throws the first failure. */
  async #settle(): Promise<void> {
    const outcomes = await Promise.allSettled(this.#running);
    for (const finding of this.#running.splice(0).flatMap((event) => event.getFindings())) {
      const key = placeOf(finding);
      if (!this.findings.has(key)) this.findings.set(key, finding);
    }
    const failure = outcomes.find((outcome) => outcome.status === "rejected");
    if (failure) throw failure.reason;
    if (this.#isCancelled) throw new Error("The launch was stopped.");
  }

  async #launchAll(steps: Launch[], rounds: number, moment: Moment): Promise<void> {
    const active = steps.filter(({ repeats }) => repeats > 0);
    for (let round = 0; round < rounds && active.length > 0; round++) {
      for (const step of active) {
        for (let repeat = 0; repeat < step.repeats; repeat++) {
          const kernel = this.#kernelFor(step, moment, { round, repeat });
          this.#running.push(
            this.#queue.enqueueNDRangeKernel(kernel, step.global.length, null, step.global, step.local),
          );
          if (this.#running.length < BATCH) continue;
          await this.#settle();
          // Launches on the CPU end at once, and a message to stop needs a task of its own.
          await new Promise((resolve) => setTimeout(resolve));
        }
      }
    }
    await this.#settle();
  }

  /** Runs one frame on what the buffers hold. The steps are by default the plan's, and may have other values. */
  async launch(moment: Moment, steps = this.#plan.steps, rounds = this.#plan.rounds): Promise<Timing> {
    if (!this.#isWarm) {
      for (const step of steps) {
        this.#running.push(
          this.#queue.warmUp(this.#kernelFor(step, moment, { round: 0, repeat: 0 }), step.global, step.local),
        );
      }
      this.#isWarm = true;
    }
    await this.#settle();
    const start = performance.now();
    this.#timer?.start();
    await this.#launchAll(steps, rounds, moment);
    const waited = performance.now() - start;
    const timed = await this.#timer?.stop();
    return {
      milliseconds: timed ?? waited,
      includesWaiting: timed === undefined && this.#device.getGPUDevice() !== null,
    };
  }

  /** Fails the launches under way, and all later ones. */
  cancel(): void {
    this.#isCancelled = true;
    for (const event of this.#running.toReversed()) event.cancel();
  }

  /** Gives the buffers their first contents again. */
  refill(): void {
    for (const { memory, object, initial = new Uint8Array(byteLength(memory)) } of this.#residents.values()) {
      this.#running.push(
        object instanceof WebCLBuffer
          ? this.#queue.enqueueWriteBuffer(object, false, 0, initial.length, initial)
          : this.#queue.enqueueWriteImage(object, false, [0, 0, 0], regionOf(memory), 0, initial),
      );
    }
  }

  /** Reads `count` elements from the `first` on. */
  async read(name: string, first = 0, count = Infinity): Promise<Bytes> {
    const { memory, object } = this.#resident(name);
    const start = first * memory.element.size;
    const end = Math.min(start + count * memory.element.size, byteLength(memory));
    if (object instanceof WebCLBuffer) {
      const bytes = new Uint8Array(end - start);
      await this.#queue.enqueueReadBuffer(object, false, start, bytes.length, bytes);
      return bytes;
    }
    const pixels = new Uint8Array(byteLength(memory));
    await this.#queue.enqueueReadImage(object, false, [0, 0, 0], regionOf(memory), 0, pixels);
    return pixels.slice(start, end);
  }

  async draw(name: string, view: View): Promise<ImageBitmap> {
    const resident = this.#resident(name);
    const memory = seenAs(resident.memory, view);
    const { width, height } = checkPicture(memory);
    // That a read can block shows that canvases work here: some browsers lose the device over one.
    const gpu = this.#device.canBlock() ? this.#device.getGPUDevice() : null;
    const key = `${view} ${name}`;
    if (gpu && Math.max(width, height) <= gpu.limits.maxTextureDimension2D && !this.#screens.has(key)) {
      this.#screens.set(key, openScreen(gpu, memory));
    }
    const drawn = this.#screens.get(key)?.(resident.object.getGPUBuffer());
    return drawn ?? createImageBitmap(toPicture(memory, await this.read(name)));
  }

  /** Launches add to the build's diagnostics those that concern this device. */
  get diagnostics(): Diagnostic[] {
    return this.#program.getDiagnostics();
  }

  close(): void {
    this.cancel();
    this.#context.releaseAll();
  }
}
