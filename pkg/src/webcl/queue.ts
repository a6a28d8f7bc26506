import * as wasm from "../../wasm/webcl.js";
import type { WebGPU } from "../browser/ambient.js";
import { sharedObjects } from "../browser/gl/objects.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { isCallback, toBytes, toList, toSize } from "./convert.js";
import type { WebCLDevice } from "./device.js";
import {
  byteAt,
  type Endpoint,
  type Extent,
  encodeTransfer,
  pixelsAt,
  rectAt,
  rectSize,
  type Sizes,
} from "./endpoint.js";
import { WebCLEvent } from "./event.js";
import { fail } from "./exception.js";
import { WebCLKernel } from "./kernel.js";
import { WebCLBuffer, WebCLImage, type WebCLMemoryObject } from "./memory.js";
import { type Answer, answer } from "./query.js";
import { encodeRange } from "./range.js";
import { expect, Resource } from "./resource.js";
import {
  type BufferRead,
  type BufferWrite,
  bufferTransfer,
  type Events,
  type ImageRead,
  type ImageWrite,
  imageTransfer,
  lend,
  type RectRead,
  type RectWrite,
  rectTransfer,
  type Transfer,
} from "./transfer.js";
import { checkEvents, waitFor } from "./wait.js";
import { textureCopy } from "./webgpu.js";

/** Hands a command to the wasm module, and gives its event's id. */
type Enqueue = (waits: Uint32Array | undefined, event: WebCLEvent) => number;

interface QueueObjects {
  [CL.QUEUE_CONTEXT]: WebCLContext;
  [CL.QUEUE_DEVICE]: WebCLDevice;
}

/** Each command returns its event, except under `strict`. */
export class WebCLCommandQueue extends Resource {
  /** @internal */
  static override readonly kind = { error: "INVALID_COMMAND_QUEUE", noun: "queue" } as const;
  /** @internal */
  readonly context: WebCLContext;
  /** A `finish` may still need the handle after `release`, so it is left to the garbage collector. */
  readonly #own: wasm.Queue;
  readonly #device: WebCLDevice;

  /** @internal */
  constructor(context: WebCLContext, device: WebCLDevice, properties: number) {
    super();
    this.context = context;
    this.#device = device;
    this.#own = new wasm.Queue(
      context.own,
      context.platform.idOf(device),
      toSize(properties, "the properties"),
    );
    context.family.add(this);
  }

  getInfo<Name extends number>(name: Name): Answer<Name, QueueObjects> {
    const own: QueueObjects = { [CL.QUEUE_CONTEXT]: this.live().context, [CL.QUEUE_DEVICE]: this.#device };
    return answer(name, own, this.#own);
  }

  /** The local size is by default the kernel's `reqd_work_group_size`, or one that suits the device. */
  enqueueNDRangeKernel(
    kernel: WebCLKernel,
    dimensions: number,
    offset: Sizes | null | undefined,
    globalSize: Sizes,
    localSize?: Sizes | null,
    ...events: Events
  ): WebCLEvent {
    const { handle } = this.#expect(kernel, WebCLKernel);
    const sizes = encodeRange(dimensions, offset, globalSize, localSize);
    return this.#enqueue(CL.COMMAND_NDRANGE_KERNEL, events, (waits, event) =>
      this.#own.launch(handle, dimensions, sizes, true, waits, event),
    );
  }

  /**
   * Compiles in the background what such a launch needs, with the kernel's present arguments, and runs nothing. Once
   * its event is complete, later launches of any global size and buffer sizes start without compiling.
   */
  warmUp(kernel: WebCLKernel, globalSize: Sizes, localSize?: Sizes | null): WebCLEvent {
    const { handle } = this.#expect(kernel, WebCLKernel);
    const { length } = toList(globalSize, "the global size");
    const sizes = encodeRange(length, null, globalSize, localSize);
    return this.#submit(CL.COMMAND_MARKER, [], (waits, event) =>
      this.#own.launch(handle, length, sizes, false, waits, event),
    );
  }

  /** The array is filled when the event completes or, if `blocking`, when this returns. */
  enqueueReadBuffer(...args: BufferRead): WebCLEvent {
    return this.#transfer("read", CL.COMMAND_READ_BUFFER, bufferTransfer(this.context, true, args));
  }

  enqueueWriteBuffer(...args: BufferWrite): WebCLEvent {
    return this.#transfer("write", CL.COMMAND_WRITE_BUFFER, bufferTransfer(this.context, false, args));
  }

  enqueueReadBufferRect(...args: RectRead): WebCLEvent {
    return this.#transfer("read", CL.COMMAND_READ_BUFFER_RECT, rectTransfer(this.context, true, args));
  }

  enqueueWriteBufferRect(...args: RectWrite): WebCLEvent {
    return this.#transfer("write", CL.COMMAND_WRITE_BUFFER_RECT, rectTransfer(this.context, false, args));
  }

  enqueueReadImage(...args: ImageRead): WebCLEvent {
    return this.#transfer("read", CL.COMMAND_READ_IMAGE, imageTransfer(this.context, true, args));
  }

  enqueueWriteImage(...args: ImageWrite): WebCLEvent {
    return this.#transfer("write", CL.COMMAND_WRITE_IMAGE, imageTransfer(this.context, false, args));
  }

  enqueueCopyBuffer(
    from: WebCLBuffer,
    to: WebCLBuffer,
    fromOffset: number,
    toOffset: number,
    size: number,
    ...events: Events
  ): WebCLEvent {
    const source: Side = [this.#expect(from, WebCLBuffer), byteAt(fromOffset)];
    const target: Side = [this.#expect(to, WebCLBuffer), byteAt(toOffset)];
    return this.#copy(CL.COMMAND_COPY_BUFFER, source, target, [toSize(size, "the size"), 1, 1], events);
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
    const source: Side = [this.#expect(from, WebCLBuffer), rectAt(fromOrigin, fromRowPitch, fromSlicePitch)];
    const target: Side = [this.#expect(to, WebCLBuffer), rectAt(toOrigin, toRowPitch, toSlicePitch)];
    return this.#copy(CL.COMMAND_COPY_BUFFER_RECT, source, target, rectSize(region), events);
  }

  enqueueCopyImage(
    from: WebCLImage,
    to: WebCLImage,
    fromOrigin: Sizes,
    toOrigin: Sizes,
    region: Sizes,
    ...events: Events
  ): WebCLEvent {
    const [source, size] = this.#pixels(from, fromOrigin, region);
    const [target] = this.#pixels(to, toOrigin, region);
    return this.#copy(CL.COMMAND_COPY_IMAGE, source, target, size, events);
  }

  enqueueCopyImageToBuffer(
    image: WebCLImage,
    buffer: WebCLBuffer,
    origin: Sizes,
    region: Sizes,
    bufferOffset: number,
    ...events: Events
  ): WebCLEvent {
    const [source, size] = this.#pixels(image, origin, region);
    const target: Side = [this.#expect(buffer, WebCLBuffer), byteAt(bufferOffset)];
    return this.#copy(CL.COMMAND_COPY_IMAGE_TO_BUFFER, source, target, size, events);
  }

  enqueueCopyBufferToImage(
    buffer: WebCLBuffer,
    image: WebCLImage,
    bufferOffset: number,
    origin: Sizes,
    region: Sizes,
    ...events: Events
  ): WebCLEvent {
    const source: Side = [this.#expect(buffer, WebCLBuffer), byteAt(bufferOffset)];
    const [target, size] = this.#pixels(image, origin, region);
    return this.#copy(CL.COMMAND_COPY_BUFFER_TO_IMAGE, source, target, size, events);
  }

  /** Copies a whole image to a texture of its size and format, which needs the usage `COPY_DST`. */
  enqueueCopyImageToGPUTexture(
    image: WebCLImage,
    texture: WebGPU<"GPUTexture">,
    ...events: Events
  ): WebCLEvent {
    return this.#copyTexture(image, texture, false, events);
  }

  /** Copies a whole texture, which needs the usage `COPY_SRC`, to an image of its size and format. */
  enqueueCopyGPUTextureToImage(
    texture: WebGPU<"GPUTexture">,
    image: WebCLImage,
    ...events: Events
  ): WebCLEvent {
    return this.#copyTexture(image, texture, true, events);
  }

  /** Repeats the bytes of `pattern`, which are taken at once, over `size` bytes from `offset` on. */
  enqueueFillBuffer(
    buffer: WebCLBuffer,
    pattern: ArrayBufferView,
    offset: number,
    size: number,
    ...events: Events
  ): WebCLEvent {
    const { handle } = this.#expect(buffer, WebCLBuffer);
    return this.#fill(CL.COMMAND_FILL_BUFFER, events, (waits, event) =>
      this.#own.fill_buffer(
        handle,
        toBytes(pattern),
        toSize(offset, "the offset"),
        toSize(size, "the size"),
        waits,
        event,
      ),
    );
  }

  /** Sets pixels to a colour of red, green, blue and alpha, converted as a kernel's write would. */
  enqueueFillImage(
    image: WebCLImage,
    color: ArrayLike<number>,
    origin: Sizes,
    region: Sizes,
    ...events: Events
  ): WebCLEvent {
    const [[{ handle }, [, x, y, z]], size] = this.#pixels(image, origin, region);
    const components = toList(color, "the colour");
    if (components.length !== 4) fail("INVALID_VALUE", `a colour has 4 components, not ${components.length}`);
    const numbers = Float64Array.of(...components, x, y, z, ...size);
    return this.#fill(CL.COMMAND_FILL_IMAGE, events, (waits, event) =>
      this.#own.fill_image(handle, numbers, waits, event),
    );
  }

  /** Copies WebGL's objects, as they are now, into the memory that was made from them. */
  enqueueAcquireGLObjects(memories: readonly WebCLMemoryObject[], ...events: Events): WebCLEvent {
    const writes = sharedObjects(this.live().context, memories).map(([memory, object]): Enqueue => {
      const array = lend({ bytes: object.read() });
      return (waits, event) => this.#own.write(memory.handle, array, whole(array.bytes), true, waits, event);
    });
    return this.context.platform.unlessStrict(this.#several(CL.COMMAND_ACQUIRE_GL_OBJECTS, events, writes));
  }

  /** Copies the memory back. This blocks if it can, since WebGL may draw from it next. */
  enqueueReleaseGLObjects(memories: readonly WebCLMemoryObject[], ...events: Events): WebCLEvent {
    const reads = sharedObjects(this.live().context, memories).map(([memory, object]): Enqueue => {
      const bytes = new Uint8Array(memory.getInfo(CL.MEM_SIZE));
      const array = lend({ bytes, show: () => object.write(bytes) });
      return (waits, event) => this.#own.read(memory.handle, array, whole(bytes), false, waits, event);
    });
    const event = this.#several(CL.COMMAND_RELEASE_GL_OBJECTS, events, reads);
    this.context.platform.loop.block([event.id]);
    return this.context.platform.unlessStrict(event);
  }

  /** Completes after all the commands before it. */
  enqueueMarker(event?: WebCLEvent | null): WebCLEvent {
    if (!event && this.live().context.platform.strict)
      fail("INVALID_EVENT", "a marker needs a new WebCLEvent");
    return this.#enqueue(CL.COMMAND_MARKER, [null, event], this.#mark(false));
  }

  /** In an out-of-order queue, later commands come after all earlier ones. */
  enqueueBarrier(): WebCLEvent {
    return this.#enqueue(CL.COMMAND_MARKER, [], this.#mark(true));
  }

  /** Later commands come after these events. */
  enqueueWaitForEvents(waitList: readonly WebCLEvent[]): WebCLEvent {
    this.live();
    if (toList(waitList, "the events").length === 0) fail("INVALID_VALUE", "there is no event to wait for");
    return this.#enqueue(CL.COMMAND_MARKER, [waitList], this.#mark(true));
  }

  /** Starts the commands so far at once. They start by themselves when the caller's code has run. */
  flush(): void {
    this.live().#own.flush();
  }

  /** Blocks, unless it is given a callback or the device cannot. What it returns can be awaited. */
  finish(callback?: (() => void) | null): Promise<void> {
    const { platform } = this.live().context;
    const unlessReleased = isCallback(callback) ? () => this.released || callback() : undefined;
    if (!unlessReleased) platform.refuseInCallback("a blocking finish");
    const marker = this.#submit(CL.COMMAND_MARKER, [], this.#mark(false));
    return waitFor(platform, "finish", [marker], unlessReleased, () => this.#own.report_failures());
  }

  #expect<T extends Resource & { context: WebCLContext }>(
    value: unknown,
    type: Parameters<typeof expect<T>>[1],
  ): T {
    this.live();
    return expect(value, type);
  }

  #pixels(image: WebCLImage, origin: Sizes, region: Sizes): [Side, Extent] {
    const checked = this.#expect(image, WebCLImage);
    const [endpoint, size] = pixelsAt(origin, region, this.context.platform.strict);
    return [[checked, endpoint], size];
  }

  #mark(isBarrier: boolean): Enqueue {
    return (waits, event) => this.#own.mark(isBarrier, waits, event);
  }

  /** Gives the ids of the wait list, if it has any, and the event for the command to take. */
  #check([waitList, blank]: Events, blocks: boolean): [Uint32Array | undefined, WebCLEvent] {
    const { context } = this.live();
    const listed = waitList == null ? undefined : checkEvents(waitList, context, blocks);
    const waits = listed?.length ? Uint32Array.from(listed, ({ id }) => id) : undefined;
    if (blank == null) return [waits, new WebCLEvent()];
    if (!(blank instanceof WebCLEvent) || blank.live().context)
      fail("INVALID_EVENT", "a command can only take a new WebCLEvent");
    return [waits, blank];
  }

  #submit(type: number, events: Events, enqueue: Enqueue, blocks = false): WebCLEvent {
    const [waits, event] = this.#check(events, blocks);
    // A call that throws may still have blocked, and so have commands that are left to go on.
    this.context.platform.loop.wake();
    return event.assign(this.context, this, type, enqueue(waits, event));
  }

  #enqueue(type: number, events: Events, enqueue: Enqueue): WebCLEvent {
    return this.context.platform.unlessStrict(this.#submit(type, events, enqueue));
  }

  /** Gives one event for several commands. */
  #several(type: number, [waitList, blank]: Events, parts: Enqueue[]): WebCLEvent {
    this.#check([waitList, blank], false);
    const events = parts.map((part) => this.#submit(type, [waitList], part));
    return this.#submit(type, [[...Array.from(waitList ?? []), ...events], blank], this.#mark(false));
  }

  #transfer(direction: "read" | "write", type: number, transfer: Transfer): WebCLEvent {
    const { memory, host, locate, events } = transfer;
    const blocking = Boolean(transfer.blocking);
    const { platform } = this.context;
    const enqueue: Enqueue = (waits, event) => {
      if (blocking) platform.refuseInCallback(`a blocking ${direction}`);
      return this.#own[direction](memory.handle, lend(host), locate(), blocking, waits, event);
    };
    const event = this.#submit(type, events as Events, enqueue, blocking);
    // Once a write has taken its data, only the caller's own event could tell that it has not ended.
    if (blocking) platform.loop.block(events[1] ? [event.id] : []);
    return platform.unlessStrict(event);
  }

  #copy(type: number, [source, from]: Side, [target, to]: Side, size: Extent, events: Events): WebCLEvent {
    const numbers = encodeTransfer(from, to, size);
    return this.#enqueue(type, events, (waits, event) =>
      this.#own.copy(source.handle, target.handle, numbers, waits, event),
    );
  }

  #copyTexture(image: WebCLImage, texture: GPUTexture, isToImage: boolean, events: Events): WebCLEvent {
    const { handle } = this.#expect(image, WebCLImage);
    const copy = textureCopy(this.#device, image, texture, isToImage);
    return this.#enqueue(CL.COMMAND_COPY_IMAGE, events, (waits, event) =>
      this.#own.lend(handle, isToImage, copy, waits, event),
    );
  }

  #fill(type: number, events: Events, enqueue: Enqueue): WebCLEvent {
    if (this.context.platform.strict) fail("INVALID_OPERATION", "WebCL 1.0 has no fills");
    return this.#submit(type, events, enqueue);
  }
}

type Side = [WebCLMemoryObject, Endpoint];

function whole(bytes: Uint8Array): Float64Array {
  return encodeTransfer(byteAt(0), byteAt(0), [bytes.length, 1, 1]);
}
