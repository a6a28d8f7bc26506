// Runs a kernel once for each pixel of a canvas, and draws what it wrote.

import type { WebCL, WebCLBuffer, WebCLCommandQueue, WebCLContext, WebCLKernel } from "webcl-wgpu";

/** Divides the canvas's size. */
export const LOCAL_SIZE = [16, 16];

export class Painter {
  readonly #canvas: HTMLCanvasElement;
  readonly #context: WebCLContext;
  readonly #queue: WebCLCommandQueue;
  readonly #pixels: WebCLBuffer;
  readonly #webcl: WebCL;
  #kernel?: WebCLKernel;
  #timeArg?: number;

  constructor(webcl: WebCL, canvas: HTMLCanvasElement) {
    this.#webcl = webcl;
    this.#canvas = canvas;
    this.#context = webcl.createContext();
    this.#queue = this.#context.createCommandQueue();
    this.#pixels = this.#context.createBuffer(webcl.MEM_READ_WRITE, canvas.width * canvas.height * 4);
  }

  /** Whether the picture depends on the time. */
  get animated(): boolean {
    return this.#timeArg !== undefined;
  }

  /** Takes the source's first kernel, and gives it its arguments by their names. */
  load(source: string): void {
    const program = this.#context.createProgram(source);
    program.build();
    const [kernel] = program.createKernelsInProgram();
    if (!kernel) throw new Error("The source has no kernel to run.");

    const { width, height } = this.#canvas;
    const values = new Map(Object.entries({ pixels: this.#pixels, width, height, time: 0 }));
    const count = kernel.getInfo(this.#webcl.KERNEL_NUM_ARGS);
    const names = Array.from({ length: count }, (_, index) => kernel.getArgInfo(index).name);
    for (const [index, name] of names.entries()) {
      const value = values.get(name);
      if (value === undefined) {
        throw new Error(
          `This page has no value for the argument “${name}”. It passes any of:\n` +
            "global uchar4 *pixels, int width, int height, float time",
        );
      }
      kernel.setArg(index, value);
    }

    this.#kernel?.release();
    this.#kernel = kernel;
    this.#timeArg = names.includes("time") ? names.indexOf("time") : undefined;
    this.#queue.enqueueWriteBuffer(
      this.#pixels,
      false,
      0,
      width * height * 4,
      new Uint32Array(width * height),
    );
  }

  /** Draws one frame, at a time in seconds. */
  async paint(time: number): Promise<void> {
    if (!this.#kernel) return;
    if (this.#timeArg !== undefined) this.#kernel.setArg(this.#timeArg, time);
    const { width, height } = this.#canvas;
    const image = new ImageData(width, height);
    await Promise.all([
      this.#queue.enqueueNDRangeKernel(this.#kernel, 2, null, [width, height], LOCAL_SIZE),
      this.#queue.enqueueReadBuffer(this.#pixels, false, 0, image.data.length, image.data),
    ]);
    this.#canvas.getContext("2d")?.putImageData(image, 0, 0);
  }
}
