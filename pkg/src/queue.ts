import type * as wasm from "../wasm/webcl.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { answer, toBytes, toList, toSize, toSizes } from "./convert.js";
import { checkEvents, WebCLEvent, waitFor } from "./event.js";
import { type ErrorName, fail } from "./exception.js";
import { WebCLKernel } from "./kernel.js";
import { WebCLBuffer, WebCLImage } from "./memory.js";
import { type Extent, extent, type Place, place } from "./place.js";
import { checkFilled, noteRead } from "./reads.js";
import { expect, Resource } from "./resource.js";

type Sizes = ArrayLike<number>;

/** How every command's arguments end: events to wait for, and a blank event for the command to take. */
type Events = [waitList?: WebCLEvent[] | null, event?: WebCLEvent | null];

type BufferTransfer = [
  buffer: WebCLBuffer,
  blocking: boolean,
  offset: number,
  size: number,
  data: ArrayBufferView,
  ...events: Events,
];
type RectTransfer = [
  buffer: WebCLBuffer,
  blocking: boolean,
  bufferOrigin: Sizes,
  hostOrigin: Sizes,
  region: Sizes,
  bufferRowPitch: number,
  bufferSlicePitch: number,
  hostRowPitch: number,
  hostSlicePitch: number,
  data: ArrayBufferView,
  ...events: Events,
];
type ImageTransfer = [
  image: WebCLImage,
  blocking: boolean,
  origin: Sizes,
  region: Sizes,
  hostRowPitch: number,
  data: ArrayBufferView,
  ...events: Events,
];

/** A read or write, with its arguments checked. */
interface Transfer {
  sides: [memory: wasm.Memory, place: Place, host: Uint8Array, hostPlace: Place, size: Extent];
  blocking: boolean;
  events: Events;
}

function queueInfo(queue: WebCLCommandQueue) {
  const { context, properties } = queue;
  return {
    [CL.QUEUE_CONTEXT]: context,
    [CL.QUEUE_DEVICE]: context.device,
    [CL.QUEUE_PROPERTIES]: properties,
  };
}
type QueueInfo = ReturnType<typeof queueInfo>;

/** Commands run in the order given. Each returns its event, except under `strict`. */
export class WebCLCommandQueue extends Resource {
  /** @internal */
  static override readonly kind = { error: "INVALID_COMMAND_QUEUE", noun: "queue" } as const;
  /** @internal */
  readonly context: WebCLContext;
  /** @internal */
  readonly properties: number;

  /** @internal */
  constructor(context: WebCLContext, properties: number) {
    super();
    if (
      toSize(properties, "the properties") >
      (CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL.QUEUE_PROFILING_ENABLE)
    ) {
      fail("INVALID_VALUE", `${properties} is not a set of queue properties`);
    }
    if (properties & CL.QUEUE_PROFILING_ENABLE)
      fail("INVALID_QUEUE_PROPERTIES", "this device has no profiling");
    this.context = context;
    this.properties = properties;
    context.family.add(this);
  }

  getInfo<Name extends keyof QueueInfo>(name: Name): QueueInfo[Name] {
    return answer(queueInfo(this.live()), name);
  }

  /** With no local size, the kernel's `reqd_work_group_size` or one that suits the device. */
  enqueueNDRangeKernel(
    kernel: WebCLKernel,
    dimensions: number,
    offset: Sizes | null,
    globalSize: Sizes,
    localSize?: Sizes | null,
    ...events: Events
  ): WebCLEvent {
    const { handle } = expect(kernel, WebCLKernel, this.live().context);
    if (![1, 2, 3].includes(dimensions))
      fail("INVALID_WORK_DIMENSION", `a launch has 1, 2 or 3 dimensions, not ${dimensions}`);
    const given = (sizes: Sizes, what: string, error: ErrorName) =>
      Float64Array.from(toSizes(sizes, dimensions, what, error));
    // Outside `strict`, an empty list stands for none.
    const optional = (sizes: Sizes | null | undefined, what: string, error: ErrorName) =>
      sizes == null || (sizes.length === 0 && !this.context.device.strict)
        ? undefined
        : given(sizes, what, error);
    const global = given(globalSize, "the global size", "INVALID_GLOBAL_WORK_SIZE");
    const local = optional(localSize, "the local size", "INVALID_WORK_GROUP_SIZE");
    const first = optional(offset, "the global offset", "INVALID_GLOBAL_OFFSET");
    return this.#enqueue(CL.COMMAND_NDRANGE_KERNEL, events, (device) =>
      device.launch(handle, global, local, first),
    );
  }

  /** `data` is filled when the event completes. `blocking` must be false. */
  enqueueReadBuffer(...args: BufferTransfer): WebCLEvent {
    return this.#read(CL.COMMAND_READ_BUFFER, this.#bufferTransfer(...args));
  }

  /** `data` has been copied when this returns, whatever `blocking` is. */
  enqueueWriteBuffer(...args: BufferTransfer): WebCLEvent {
    return this.#write(CL.COMMAND_WRITE_BUFFER, this.#bufferTransfer(...args));
  }

  enqueueReadBufferRect(...args: RectTransfer): WebCLEvent {
    return this.#read(CL.COMMAND_READ_BUFFER_RECT, this.#rectTransfer(...args));
  }

  enqueueWriteBufferRect(...args: RectTransfer): WebCLEvent {
    return this.#write(CL.COMMAND_WRITE_BUFFER_RECT, this.#rectTransfer(...args));
  }

  enqueueReadImage(...args: ImageTransfer): WebCLEvent {
    return this.#read(CL.COMMAND_READ_IMAGE, this.#imageTransfer(...args));
  }

  enqueueWriteImage(...args: ImageTransfer): WebCLEvent {
    return this.#write(CL.COMMAND_WRITE_IMAGE, this.#imageTransfer(...args));
  }

  enqueueCopyBuffer(
    from: WebCLBuffer,
    to: WebCLBuffer,
    fromOffset: number,
    toOffset: number,
    size: number,
    ...events: Events
  ): WebCLEvent {
    return this.#enqueue(CL.COMMAND_COPY_BUFFER, events, (device) =>
      device.copy(
        this.#buffer(from),
        byteAt(fromOffset),
        this.#buffer(to),
        byteAt(toOffset),
        extent([toSize(size, "the size")]),
      ),
    );
  }

  enqueueCopyBufferRect(
    from: WebCLBuffer,
    to: WebCLBuffer,
    fromOrigin: Sizes,
    toOrigin: Sizes,
    region: Sizes,
    fromRowPitch: number,
    fromSlicePitch: number,
    toRowPitch: number,
    toSlicePitch: number,
    ...events: Events
  ): WebCLEvent {
    return this.#enqueue(CL.COMMAND_COPY_BUFFER_RECT, events, (device) =>
      device.copy(
        this.#buffer(from),
        rectAt(fromOrigin, fromRowPitch, fromSlicePitch),
        this.#buffer(to),
        rectAt(toOrigin, toRowPitch, toSlicePitch),
        rectSize(region),
      ),
    );
  }

  enqueueCopyImage(
    from: WebCLImage,
    to: WebCLImage,
    fromOrigin: Sizes,
    toOrigin: Sizes,
    region: Sizes,
    ...events: Events
  ): WebCLEvent {
    return this.#enqueue(CL.COMMAND_COPY_IMAGE, events, (device) => {
      const [source, size] = this.#image(from).locate(fromOrigin, region);
      const [target] = this.#image(to).locate(toOrigin, region);
      if (
        from.format.channelOrder !== to.format.channelOrder ||
        from.format.channelType !== to.format.channelType
      ) {
        fail("IMAGE_FORMAT_MISMATCH", "a copy needs two images of the same format");
      }
      return device.copy(from.handle, source, to.handle, target, size);
    });
  }

  enqueueCopyImageToBuffer(
    image: WebCLImage,
    buffer: WebCLBuffer,
    origin: Sizes,
    region: Sizes,
    bufferOffset: number,
    ...events: Events
  ): WebCLEvent {
    return this.#enqueue(CL.COMMAND_COPY_IMAGE_TO_BUFFER, events, (device) => {
      const [pixels, size] = this.#image(image).locate(origin, region);
      return device.copy(image.handle, pixels, this.#buffer(buffer), byteAt(bufferOffset), size);
    });
  }

  enqueueCopyBufferToImage(
    buffer: WebCLBuffer,
    image: WebCLImage,
    bufferOffset: number,
    origin: Sizes,
    region: Sizes,
    ...events: Events
  ): WebCLEvent {
    return this.#enqueue(CL.COMMAND_COPY_BUFFER_TO_IMAGE, events, (device) => {
      const [pixels, size] = this.#image(image).locate(origin, region);
      return device.copy(this.#buffer(buffer), byteAt(bufferOffset), image.handle, pixels, size);
    });
  }

  /** Completes after all the commands before it. */
  enqueueMarker(event?: WebCLEvent): WebCLEvent {
    return this.#enqueue(CL.COMMAND_MARKER, [null, event], (device) => device.mark());
  }

  enqueueBarrier(): WebCLEvent {
    return this.enqueueMarker();
  }

  enqueueWaitForEvents(waitList: WebCLEvent[]): WebCLEvent {
    if (toList(waitList, "the events").length === 0) fail("INVALID_VALUE", "there is no event to wait for");
    return this.#enqueue(CL.COMMAND_MARKER, [waitList], (device) => device.mark());
  }

  /** Starts the commands given so far. So does any wait. */
  flush(): void {
    this.live().context.device.handle.flush();
  }

  /** Cannot block: give it a callback, or await what it returns. Fails if any command since the last did. */
  finish(callback?: (() => void) | null): Promise<void> {
    const { device } = this.live().context;
    const unlessReleased = typeof callback === "function" ? () => this.released || callback() : callback;
    return waitFor(device, "finish", unlessReleased, () => [device.handle.finish()]);
  }

  /** The device has one queue, in order, so every event in a wait list already comes before the command. */
  #enqueue(
    type: number,
    [waitList, blank]: Events,
    command: (device: wasm.Device) => wasm.Event,
  ): WebCLEvent {
    const { device } = this.live().context;
    if (waitList != null) checkEvents(toList(waitList, "the wait list"), this.context);
    const event = blank ?? new WebCLEvent();
    if (!(event instanceof WebCLEvent) || event.live().context)
      fail("INVALID_EVENT", "a command can only take a new WebCLEvent");
    event.command = { queue: this, type, handle: command(device.handle) };
    return device.unlessStrict(event);
  }

  #read(type: number, { sides, blocking, events }: Transfer): WebCLEvent {
    if (blocking)
      fail(
        "INVALID_OPERATION",
        "a read cannot block on WebGPU: pass false for `blocking`, and await the read's event",
      );
    const [, , ...target] = sides;
    return this.#enqueue(type, events, (device) => {
      const read = device.read(...sides);
      noteRead(read, ...target);
      return read;
    });
  }

  #write(type: number, { sides, events }: Transfer): WebCLEvent {
    const [, , ...source] = sides;
    checkFilled(...source);
    return this.#enqueue(type, events, (device) => device.write(...sides));
  }

  #bufferTransfer(...[buffer, blocking, offset, size, data, ...events]: BufferTransfer): Transfer {
    const bytes = extent([toSize(size, "the size")]);
    return {
      sides: [this.#buffer(buffer), byteAt(offset), this.#host(data, size), place(), bytes],
      blocking,
      events,
    };
  }

  #rectTransfer(...args: RectTransfer): Transfer {
    const [
      buffer,
      blocking,
      origin,
      hostOrigin,
      region,
      rowPitch,
      slicePitch,
      hostRowPitch,
      hostSlicePitch,
      data,
      ...events
    ] = args;
    const inBuffer = [this.#buffer(buffer), rectAt(origin, rowPitch, slicePitch)] as const;
    const inHost = [
      this.#host(data, hostRowPitch, hostSlicePitch),
      rectAt(hostOrigin, hostRowPitch, hostSlicePitch),
    ] as const;
    return { sides: [...inBuffer, ...inHost, rectSize(region)], blocking, events };
  }

  #imageTransfer(
    ...[image, blocking, origin, region, hostRowPitch, data, ...events]: ImageTransfer
  ): Transfer {
    const [pixels, size] = this.#image(image).locate(origin, region);
    return {
      sides: [image.handle, pixels, this.#host(data, hostRowPitch), rectAt([0, 0, 0], hostRowPitch, 0), size],
      blocking,
      events,
    };
  }

  #buffer(buffer: WebCLBuffer): wasm.Memory {
    return expect(buffer, WebCLBuffer, this.live().context).handle;
  }

  #image(image: WebCLImage): WebCLImage {
    return expect(image, WebCLImage, this.live().context);
  }

  /** Under `strict`, each of the `strides` must be a whole number of the array's elements. */
  #host(data: ArrayBufferView, ...strides: number[]): Uint8Array {
    const bytes = toBytes(data);
    const element = "BYTES_PER_ELEMENT" in data ? Number(data.BYTES_PER_ELEMENT) : 1;
    if (this.context.device.strict && strides.some((stride) => stride % element !== 0)) {
      fail(
        "INVALID_VALUE",
        `sizes and host pitches must be multiples of the array's element, ${element} bytes`,
      );
    }
    return bytes;
  }
}

function byteAt(offset: number): Place {
  return place([toSize(offset, "an offset")]);
}

function rectAt(origin: Sizes, rowPitch: number, slicePitch: number): Place {
  return place(
    toSizes(origin, 3, "an origin"),
    toSize(rowPitch, "a row pitch"),
    toSize(slicePitch, "a slice pitch"),
  );
}

function rectSize(region: Sizes): Extent {
  return extent(toSizes(region, 3, "the region"));
}
