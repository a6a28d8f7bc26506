// Times kernels by the GPU's own clock, by having each compute pass of the package write timestamps.

const MAX_QUERIES = 4096;
/** These are WebGPU's flags, which TypeScript does not name. */
const MAP_READ = 1;
const COPY_SRC = 4;
const COPY_DST = 8;
const QUERY_RESOLVE = 0x200;

export class Timer {
  readonly #device: GPUDevice;
  readonly #querySet: GPUQuerySet;
  /** So many timestamps have been asked for since `start`. */
  #count = Infinity;

  constructor(device: GPUDevice) {
    this.#device = device;
    this.#querySet = device.createQuerySet({ type: "timestamp", count: MAX_QUERIES });
    const createEncoder = device.createCommandEncoder.bind(device);
    device.createCommandEncoder = (descriptor) => {
      const encoder = createEncoder(descriptor);
      const beginPass = encoder.beginComputePass.bind(encoder);
      encoder.beginComputePass = (pass) => beginPass({ ...pass, timestampWrites: this.#nextWrites() });
      return encoder;
    };
  }

  #nextWrites(): GPUComputePassTimestampWrites | undefined {
    const first = this.#count;
    this.#count += 2;
    if (this.#count > MAX_QUERIES) return undefined;
    return { querySet: this.#querySet, beginningOfPassWriteIndex: first, endOfPassWriteIndex: first + 1 };
  }

  start(): void {
    this.#count = 0;
  }

  /** Gives the milliseconds of the passes since `start`, unless they were too many. */
  async stop(): Promise<number | undefined> {
    const count = this.#count;
    this.#count = Infinity;
    if (count === 0 || count > MAX_QUERIES) return undefined;
    const size = 8 * count;
    const resolved = this.#device.createBuffer({ size, usage: QUERY_RESOLVE | COPY_SRC });
    const readable = this.#device.createBuffer({ size, usage: MAP_READ | COPY_DST });
    const encoder = this.#device.createCommandEncoder();
    encoder.resolveQuerySet(this.#querySet, 0, count, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, readable, 0, size);
    this.#device.queue.submit([encoder.finish()]);
    await readable.mapAsync(MAP_READ);
    const stamps = new BigInt64Array(readable.getMappedRange());
    const nanoseconds = stamps.reduce(
      (sum, stamp, index) => (index % 2 === 0 ? sum - stamp : sum + stamp),
      0n,
    );
    resolved.destroy();
    readable.destroy();
    return nanoseconds < 0n ? undefined : Number(nanoseconds) / 1e6;
  }
}
