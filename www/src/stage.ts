// Runs a plan, once or frame after frame, and shows the result.

import type { Finding } from "webcl-wgpu";
import { toPicture } from "./arrays.js";
import { byId } from "./dom.js";
import { plot, table } from "./figures.js";
import { save } from "./files.js";
import { writeNpy } from "./npy.js";
import type { Moment, Plan, Values } from "./plan.js";
import { Remote } from "./remote.js";
import type { Runner } from "./runner.worker.js";

/** A new run waits this long for the last, and then ends its worker. */
const PATIENCE_MS = 700;
const MAX_PRINTED = 100_000;

export interface Script {
  values(moment: Moment): Values[];
  /** The memory to show, and how. */
  shown(): { name: string; view: string };
  onFindings(findings: Finding[]): void;
  onError(error: unknown): void;
}

export class Stage {
  readonly #runner = new Remote<Runner>(
    () => new Worker(new URL("./runner.worker.ts", import.meta.url), { type: "module" }),
  );
  readonly #canvas = byId<HTMLCanvasElement>("picture");
  readonly #wasm: Promise<WebAssembly.Module>;
  readonly #script: Script;
  readonly #moment: Moment = { time: 0, frame: 0, mouse: [0.5, 0.5] };
  /** Counts runs. The work of an earlier one is dropped. */
  #run = 0;
  #device?: "GPU" | "CPU";
  #isPlaying = false;
  #isStepping = false;
  #wantsStep = false;
  #hadFindings = false;

  constructor(wasm: Promise<WebAssembly.Module>, script: Script, onPointer: () => void) {
    [this.#wasm, this.#script] = [wasm, script];
    this.#canvas.onpointermove = ({ offsetX, offsetY }) => {
      const { width, height, clientWidth, clientHeight } = this.#canvas;
      const scale = Math.min(clientWidth / width, clientHeight / height);
      this.#moment.mouse = [
        0.5 + (offsetX - clientWidth / 2) / scale / width,
        0.5 + (offsetY - clientHeight / 2) / scale / height,
      ];
      onPointer();
    };
  }

  get isPlaying(): boolean {
    return this.#isPlaying;
  }

  set isPlaying(isPlaying: boolean) {
    this.#isPlaying = isPlaying;
    byId("play").textContent = isPlaying ? "Pause" : "Play";
    if (isPlaying) this.step();
  }

  /** Tells whether there is a GPU. */
  async open(): Promise<boolean> {
    return this.#runner.call("open", await this.#wasm);
  }

  /** From fresh buffers. */
  async start(plan: Plan, wantsGpu: boolean): Promise<void> {
    const [run, wasStepping] = [++this.#run, this.#isStepping];
    [this.#device, this.#isStepping] = [undefined, false];
    if (wasStepping) {
      const timer = setTimeout(() => run === this.#run && this.#runner.stop(), PATIENCE_MS);
      await this.open().catch(() => {});
      clearTimeout(timer);
    }
    const onGpu = (await this.open()) && wantsGpu;
    await this.#runner.call("prepare", plan, onGpu);
    if (run !== this.#run) return;
    Object.assign(this.#moment, { time: 0, frame: 0 });
    this.#device = onGpu ? "GPU" : "CPU";
    byId("printed").textContent = "";
    await this.step();
  }

  stop(): void {
    this.#runner.stop();
    [this.#device, this.isPlaying] = [undefined, false];
  }

  get isReady(): boolean {
    return this.#device !== undefined;
  }

  /** Resolves after one frame. Those asked for meanwhile become one. */
  async step(): Promise<void> {
    this.#wantsStep = this.#isStepping;
    if (this.#isStepping || !this.#device) return;
    const [run, began] = [this.#run, performance.now()];
    this.#isStepping = true;
    try {
      const { milliseconds, printed, findings } = await this.#runner.call(
        "step",
        this.#script.values(this.#moment),
      );
      if (run !== this.#run) return;
      await this.show();
      if (run !== this.#run) return;
      byId("status").textContent = `${this.#device} ${milliseconds.toFixed(1)} ms`;
      if (printed) byId("printed").textContent = (byId("printed").textContent + printed).slice(-MAX_PRINTED);
      if (findings.length > 0 || this.#hadFindings) this.#script.onFindings(findings);
      this.#hadFindings = findings.length > 0;
      this.#moment.frame++;
    } catch (error) {
      if (run !== this.#run) return;
      [this.isPlaying, this.#wantsStep] = [false, false];
      this.#script.onError(error);
    }
    requestAnimationFrame(() => {
      if (run !== this.#run) return;
      this.#isStepping = false;
      if (this.#isPlaying) this.#moment.time += Math.min(performance.now() - began, 250) / 1000;
      if (this.#isPlaying || this.#wantsStep) this.step();
    });
  }

  async show(): Promise<void> {
    const { name, view } = this.#script.shown();
    if (!this.#device) return;
    if (name && view === "picture") {
      const { picture } = await this.#runner.call("draw", name);
      Object.assign(this.#canvas, { width: picture.width, height: picture.height, hidden: false });
      this.#canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(picture);
      byId("figures").replaceChildren();
      return;
    }
    const read = name ? await this.#runner.call("read", name) : undefined;
    this.#canvas.hidden = true;
    byId("figures").replaceChildren(
      ...(read ? [(view === "plot" ? plot : table)(read.numbers, read.memory.element)] : []),
    );
  }

  async download(format: string): Promise<void> {
    const { name } = this.#script.shown();
    if (!this.#device || !name) throw new Error("There is no result to download. Run a kernel first.");
    const { numbers, memory } = await this.#runner.call("read", name);
    const [width, height, depth] = memory.sides;
    let blob = new Blob([numbers]);
    if (format === "npy")
      blob = writeNpy(
        numbers,
        memory.element,
        [depth, height, width].filter((side) => side > 1),
      );
    if (format === "png") {
      const canvas = new OffscreenCanvas(width, height);
      canvas.getContext("2d")?.putImageData(toPicture(numbers, memory.element, width, height), 0, 0);
      blob = await canvas.convertToBlob();
    }
    save(blob, `${name}.${format}`);
  }
}
