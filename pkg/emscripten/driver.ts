// Loads the driver's wasm module beside a program that Emscripten has built, and passes the program's calls to it.

import compressed from "webcl-wgpu:module";
import { findReader } from "../src/browser/blocking.js";
import { asWorker, type Gpu } from "../src/browser/host.js";
import { ERRORS } from "../src/webcl/constants.js";
import { type Frame, Link, type Suspension } from "./link.js";
import type { Runtime } from "./runtime.js";
import instantiate, * as wasm from "./wasm/webcl.js";

/** A C function's argument. One of 64 bits is a `bigint`. */
type Word = number | bigint;

const PLATFORM_NOT_FOUND_KHR = -1001;
/** These calls return a handle or a pointer, and their last argument is the place for the error code. */
const GIVES_POINTER = /^cl(Create(?!KernelsIn|SubDevices)|LinkProgram|EnqueueMap)/;

function inflate(base64: string): Promise<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

async function findGpu(): Promise<Gpu> {
  if (globalThis.navigator?.gpu) return navigator.gpu;
  if (!globalThis.process?.versions?.node) {
    throw new Error("WebGPU needs a browser that has it turned on, and a page on HTTPS or localhost");
  }
  // A name that is not a literal keeps bundlers from following it.
  const name = String("webgpu");
  const dawn = await import(/* @vite-ignore */ name).catch((cause) => {
    throw new Error(`in Node, install the npm package "webgpu" (${cause.message})`);
  });
  return dawn.create([]);
}

class Driver {
  readonly #runtime: Runtime;
  readonly #link: Link;
  /** There are none if the module did not load, or has failed since. */
  #entries?: ReturnType<typeof wasm.entry_points>;
  readonly #suspended = new Map<Suspension, () => number>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#link = new Link(runtime, () => this.#fromEventLoop(wasm.take_turn));
  }

  /** Loads the module and opens the devices. It never rejects. */
  async open(): Promise<void> {
    try {
      await instantiate({ module_or_path: await inflate(compressed) });
      await this.#openWithGpu().catch((error) =>
        wasm.open(this.#link, null, `no GPU device: ${error.message}`),
      );
      this.#entries = wasm.entry_points();
      this.#runtime.member.gpuDevice = wasm.gpu_device();
      this.#runtime.member.gpuBuffer = (memory) => {
        const [buffer, offset, size] = wasm.gpu_buffer(memory);
        return { buffer, offset, size };
      };
    } catch (error) {
      this.#link.note(`there is no OpenCL platform, since its wasm module did not load: ${error}`);
    }
  }

  async #openWithGpu(): Promise<void> {
    const { member, reachesEventLoop } = this.#runtime;
    if (member.gpu === null || this.#link.variable("WEBCL_DEVICE") === "cpu")
      throw new Error("it is turned off");
    const gpu = member.gpu ?? (await findGpu());
    // Even a program that can be suspended must block in its constructors, callbacks and exit handlers.
    const reader = await findReader(gpu as GPU);
    if (!reachesEventLoop && !reader) {
      throw new Error(
        "a call could not wait for it, since the program cannot be suspended and WebGPU cannot block here",
      );
    }
    await asWorker(gpu, () => wasm.open(this.#link, reader));
  }

  /** Frees the GPU's memory when the program exits, which the page may outlive. */
  close(): void {
    this.#entries = undefined;
    this.#runtime.member.gpuDevice?.destroy();
  }

  /** A call from within a callback is never suspended. */
  call(name: string, words: Word[], maySuspend: boolean): number | Suspension {
    const frame: Frame = { maySuspend: maySuspend && !this.#link.frame };
    const value = this.#enter(frame, () => this.#entries?.get(name)?.(...words)) ?? this.#refuse(name, words);
    const { suspension } = frame;
    if (!suspension) return value;
    suspension.value = value;
    for (const other of this.#suspended.keys()) if (other.hasEnded) this.#suspended.delete(other);
    this.#suspended.set(suspension, () => this.#refuse(name, words));
    return suspension;
  }

  /** Makes the suspended calls progress, on a thread that does not reach its event loop. */
  block(): void {
    if (!this.#link.frame) this.#fromEventLoop(wasm.block_for_suspended);
  }

  #fromEventLoop(work: () => void): void {
    if (!this.#entries || this.#runtime.hasExited()) return;
    try {
      this.#enter({ maySuspend: false }, work);
    } catch (thrown) {
      this.#runtime.handleException(thrown);
    }
  }

  /** An exception leaves the module's state unknown, so every call fails from then on. */
  #enter<T>(frame: Frame, work: () => T): T | undefined {
    const outer = this.#link.frame;
    let result: T | undefined;
    this.#link.frame = frame;
    try {
      result = work();
    } catch (error) {
      this.#link.note(`the driver has stopped, over a wild pointer or a fault of its own: ${error}`);
      this.#entries = undefined;
      for (const [suspension, refuse] of this.#suspended)
        if (!suspension.hasEnded) suspension.resume(refuse());
    }
    this.#link.frame = outer;
    if (frame.thrown) throw frame.thrown[0];
    if (!outer) this.#link.freeNow();
    return result;
  }

  /** Answers a call when there is no module to do so. */
  #refuse(name: string, words: Word[]): number {
    const setLast = (value: number) => {
      const place = words.at(-1) as number;
      if (place) new DataView(this.#runtime.memory()).setInt32(place >>> 0, value, true);
    };
    if (name === "clGetPlatformIDs") {
      setLast(0);
      return PLATFORM_NOT_FOUND_KHR;
    }
    if (name === "clSVMAlloc") return 0;
    if (!GIVES_POINTER.test(name)) return ERRORS.OUT_OF_RESOURCES;
    setLast(ERRORS.OUT_OF_RESOURCES);
    return 0;
  }
}

export default Driver;
