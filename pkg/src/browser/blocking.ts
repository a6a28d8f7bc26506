// Reads a GPU buffer without waiting for a promise: its bytes become the pixels of a canvas, which WebGL 2 can
// read at once. Browsers may change such pixels, so the canvas is trusted only after a known pattern has come
// through it whole.

/** @internal Gives the first bytes of a buffer, a multiple of four. They last until the next call. */
export type Reader = (device: GPUDevice, buffer: GPUBuffer, size: number) => Uint8Array;

const WIDTH = 1024;
const ROW_BYTES = 4 * WIDTH;
const MAX_ROWS = 2048;
/** These are WebGPU's flags, which TypeScript does not name. */
const TEXTURE_COPY_DST = 2;
const BUFFER_COPY_SRC = 4;
const BUFFER_COPY_DST = 8;

class CanvasReader {
  /** The keys are their heights. */
  readonly #canvases = new Map<number, GPUCanvasContext>();
  readonly #device: GPUDevice;
  #gl?: WebGL2RenderingContext;

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  read(buffer: GPUBuffer, size: number): Uint8Array {
    const bytes = new Uint8Array(Math.ceil(size / ROW_BYTES) * ROW_BYTES);
    for (let start = 0; start < size; start += MAX_ROWS * ROW_BYTES) {
      const words = Math.min(size - start, MAX_ROWS * ROW_BYTES) / 4;
      const rows = Math.ceil(words / WIDTH);
      const context = this.#canvas(2 ** Math.ceil(Math.log2(rows)));
      const texture = context.getCurrentTexture();
      const encoder = this.#device.createCommandEncoder();
      const copy = (y: number, width: number, height: number) =>
        encoder.copyBufferToTexture(
          { buffer, offset: start + y * ROW_BYTES, bytesPerRow: ROW_BYTES },
          { texture, origin: [0, y] },
          [width, height],
        );
      if (rows > 1) copy(0, WIDTH, rows - 1);
      copy(rows - 1, words - (rows - 1) * WIDTH, 1);
      this.#device.queue.submit([encoder.finish()]);

      const gl = this.#webgl();
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, context.canvas);
      gl.readPixels(0, 0, WIDTH, rows, gl.RGBA, gl.UNSIGNED_BYTE, bytes, start);
      if (gl.isContextLost()) throw new Error("the browser took the WebGL context away");
    }
    return bytes.subarray(0, size);
  }

  close(): void {
    for (const context of this.#canvases.values()) context.unconfigure();
    this.#gl?.getExtension("WEBGL_lose_context")?.loseContext();
  }

  #canvas(height: number): GPUCanvasContext {
    let context = this.#canvases.get(height);
    if (!context) {
      context = new OffscreenCanvas(WIDTH, height).getContext("webgpu") as GPUCanvasContext;
      context.configure({
        device: this.#device,
        format: "rgba8unorm",
        alphaMode: "premultiplied",
        usage: TEXTURE_COPY_DST,
      });
      this.#canvases.set(height, context);
    }
    return context;
  }

  #webgl(): WebGL2RenderingContext {
    if (this.#gl && !this.#gl.isContextLost()) return this.#gl;
    const gl = new OffscreenCanvas(1, 1).getContext("webgl2", { depth: false, antialias: false });
    if (!gl) throw new Error("there is no WebGL 2");
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
    gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
    this.#gl = gl;
    return gl;
  }
}

/** Tries every pair of a colour and an alpha, twice over in one task. */
function isExact(device: GPUDevice): boolean {
  const reader = new CanvasReader(device);
  const buffer = device.createBuffer({ size: 4 << 16, usage: BUFFER_COPY_SRC | BUFFER_COPY_DST });
  try {
    return [0, 0x5aa5c33c].every((change) => {
      const pattern = new Uint32Array(1 << 16).map(
        (_, i) => ((i << 16) | ((i * 7) & 0xff00) | (~i & 0xff)) ^ change,
      );
      device.queue.writeBuffer(buffer, 0, pattern);
      const seen = new Uint32Array(reader.read(buffer, buffer.size).buffer);
      return pattern.every((word, i) => seen[i] === word);
    });
  } finally {
    reader.close();
  }
}

/** @internal Tries such a read on a device of its own, which a browser may lose over it. */
export async function findReader(gpu: GPU): Promise<Reader | undefined> {
  if (typeof OffscreenCanvas !== "function") return undefined;
  let trial: GPUDevice | undefined;
  try {
    trial = await (await gpu.requestAdapter({ powerPreference: "high-performance" }))?.requestDevice();
    if (!trial || !isExact(trial)) return undefined;
  } catch {
    return undefined;
  } finally {
    trial?.destroy();
  }
  let reader: CanvasReader | undefined;
  return (device, buffer, size) => {
    reader ??= new CanvasReader(device);
    return reader.read(buffer, size);
  };
}
