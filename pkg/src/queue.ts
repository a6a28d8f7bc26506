import * as wasm from "../wasm/webcl.js";
import { CL } from "./constants.js";
import type { WebCLContext } from "./context.js";
import { type Answer, answer, isCallback, toList, toSize } from "./convert.js";
import type { WebCLDevice } from "./device.js";
import { Command, throwAny, WebCLEvent } from "./event.js";
import { fail } from "./exception.js";
import { sharedObjects } from "./gl/objects.js";
import { WebCLKernel } from "./kernel.js";
import { WebCLBuffer, WebCLImage, type WebCLMemoryObject } from "./memory.js";
import { byteAt, type Extent, extent, type Place, place, rectAt, rectSize } from "./place.js";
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
  type RectRead,
  type RectWrite,
  rectTransfer,
  type Sizes,
  type Transfer,
} from "./transfer.js";
import { checkEvents, waitFor } from "./wait.js";

/** The failures that a queue keeps for its next `finish`. */
const MAX_FAILURES = 64;

/** Hands a command to the wasm module, and gives its number. */
type Giver = (waits: Uint32Array | undefined, command: Command) => number;

function queueInfo(queue: WebCLCommandQueue) {
  const { context, device, properties } = queue;
  return { [CL.QUEUE_CONTEXT]: context, [CL.QUEUE_DEVICE]: device, [CL.QUEUE_PROPERTIES]: properties };
}
type QueueInfo = ReturnType<typeof queueInfo>;

/** Each command returns its event, except under `strict`. */
export class WebCLCommandQueue extends Resource {
  /** @internal */
  static override readonly kind = { error: "INVALID_COMMAND_QUEUE", noun: "queue" } as const;
  /** @internal */
  readonly context: WebCLContext;
  /** @internal */
  readonly device: WebCLDevice;
  /** @internal */
  readonly properties: number;
  /** @internal */
  override readonly handle: wasm.Queue;
  readonly #failures: Command[] = [];

  /** @internal */
  constructor(context: WebCLContext, device: WebCLDevice, properties: number) {
    super();
    if (
      toSize(properties, "the properties") >
      (CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL.QUEUE_PROFILING_ENABLE)
    ) {
      fail("INVALID_VALUE", `${properties} is not a set of queue properties`);
    }
    this.context = context;
    this.device = device;
    this.properties = properties;
    const inOrder = !(properties & CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    this.handle = new wasm.Queue(
      context.scheduler.handle,
      device.handle,
      inOrder,
      Boolean(properties & CL.QUEUE_PROFILING_ENABLE),
    );
    context.family.add(this);
  }

  getInfo<Name extends number>(name: Name): Answer<QueueInfo, Name> {
    return answer(queueInfo(this.live()), name);
  }

  /** With no local size, the kernel's `reqd_work_group_size` or one that suits the device. */
  enqueueNDRangeKernel(
    kernel: WebCLKernel,
    dimensions: number,
    offset: Sizes | null | undefined,
    globalSize: Sizes,
    localSize?: Sizes | null,
    ...events: Events
  ): WebCLEvent {
    const { handle, program } = expect(kernel, WebCLKernel, this.live().context);
    program.checkBuiltFor(this.device);
    const sizes = encodeRange(dimensions, offset, globalSize, localSize);
    return this.#enqueue(CL.COMMAND_NDRANGE_KERNEL, events, (waits, command) =>
      this.handle.launch(handle, dimensions, sizes, true, waits, command),
    );
  }

  /** Compiles what such a launch needs, with the kernel's present arguments, and runs nothing. */
  warmUp(kernel: WebCLKernel, globalSize: Sizes, localSize?: Sizes | null): WebCLEvent {
    const { handle, program } = expect(kernel, WebCLKernel, this.live().context);
    program.checkBuiltFor(this.device);
    const { length } = toList(globalSize, "the global size");
    const sizes = encodeRange(length, null, globalSize, localSize);
    const event = new WebCLEvent();
    this.#enqueue(CL.COMMAND_MARKER, [null, event], (waits, command) =>
      this.handle.launch(handle, length, sizes, false, waits, command),
    );
    return event;
  }

  /** The array is filled when the event completes or, if `blocking`, when this returns. */
  enqueueReadBuffer(...args: BufferRead): WebCLEvent {
    return this.#read(CL.COMMAND_READ_BUFFER, bufferTransfer(this.context, true, args));
  }

  enqueueWriteBuffer(...args: BufferWrite): WebCLEvent {
    return this.#write(CL.COMMAND_WRITE_BUFFER, bufferTransfer(this.context, false, args));
  }

  enqueueReadBufferRect(...args: RectRead): WebCLEvent {
    return this.#read(CL.COMMAND_READ_BUFFER_RECT, rectTransfer(this.context, true, args));
  }

  enqueueWriteBufferRect(...args: RectWrite): WebCLEvent {
    return this.#write(CL.COMMAND_WRITE_BUFFER_RECT, rectTransfer(this.context, false, args));
  }

  enqueueReadImage(...args: ImageRead): WebCLEvent {
    return this.#read(CL.COMMAND_READ_IMAGE, imageTransfer(this.context, true, args));
  }

  enqueueWriteImage(...args: ImageWrite): WebCLEvent {
    return this.#write(CL.COMMAND_WRITE_IMAGE, imageTransfer(this.context, false, args));
  }

  enqueueCopyBuffer(
    from: WebCLBuffer,
    to: WebCLBuffer,
    fromOffset: number,
    toOffset: number,
    size: number,
    ...events: Events
  ): WebCLEvent {
    const memories = [this.#buffer(from), this.#buffer(to)] as const;
    return this.#copy(
      CL.COMMAND_COPY_BUFFER,
      memories,
      [byteAt(fromOffset), byteAt(toOffset), extent([toSize(size, "the size")])],
      events,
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
    const memories = [this.#buffer(from), this.#buffer(to)] as const;
    const [source, target] = [
      rectAt(fromOrigin, fromRowPitch, fromSlicePitch),
      rectAt(toOrigin, toRowPitch, toSlicePitch),
    ];
    return this.#copy(CL.COMMAND_COPY_BUFFER_RECT, memories, [source, target, rectSize(region)], events);
  }

  enqueueCopyImage(
    from: WebCLImage,
    to: WebCLImage,
    fromOrigin: Sizes,
    toOrigin: Sizes,
    region: Sizes,
    ...events: Events
  ): WebCLEvent {
    const [theirs, ours] = [this.#image(from).format, this.#image(to).format];
    if (theirs.channelOrder !== ours.channelOrder || theirs.channelType !== ours.channelType) {
      fail("IMAGE_FORMAT_MISMATCH", "a copy needs two images of the same format");
    }
    const meets = (axis: number) =>
      Math.abs(Number(fromOrigin[axis]) - Number(toOrigin[axis])) < Number(region[axis]);
    if (
      from === to &&
      [fromOrigin, toOrigin, region].every((list) => list?.length === 2) &&
      meets(0) &&
      meets(1)
    ) {
      fail("MEM_COPY_OVERLAP", "a copy cannot overlap its own source");
    }
    const [[source, size], [target]] = [from.locate(fromOrigin, region), to.locate(toOrigin, region)];
    return this.#copy(CL.COMMAND_COPY_IMAGE, [from, to], [source, target, size], events);
  }

  enqueueCopyImageToBuffer(
    image: WebCLImage,
    buffer: WebCLBuffer,
    origin: Sizes,
    region: Sizes,
    bufferOffset: number,
    ...events: Events
  ): WebCLEvent {
    const memories = [this.#image(image), this.#buffer(buffer)] as const;
    const [pixels, size] = image.locate(origin, region);
    return this.#copy(
      CL.COMMAND_COPY_IMAGE_TO_BUFFER,
      memories,
      [pixels, byteAt(bufferOffset), size],
      events,
    );
  }

  enqueueCopyBufferToImage(
    buffer: WebCLBuffer,
    image: WebCLImage,
    bufferOffset: number,
    origin: Sizes,
    region: Sizes,
    ...events: Events
  ): WebCLEvent {
    const memories = [this.#buffer(buffer), this.#image(image)] as const;
    const [pixels, size] = image.locate(origin, region);
    return this.#copy(
      CL.COMMAND_COPY_BUFFER_TO_IMAGE,
      memories,
      [byteAt(bufferOffset), pixels, size],
      events,
    );
  }

  /** Copies WebGL's objects, as they are now, into the memory that was made from them. */
  enqueueAcquireGLObjects(memories: readonly WebCLMemoryObject[], ...events: Events): WebCLEvent {
    const shared = sharedObjects(this.live().context, memories);
    const transfers = shared.map(([memory, object]) => whole(memory, object.read()));
    const writes = transfers.map(
      (sides): Giver =>
        (waits, command) =>
          this.handle.write(sides, true, waits, command),
    );
    return this.context.scheduler.unlessStrict(this.#several(CL.COMMAND_ACQUIRE_GL_OBJECTS, events, writes));
  }

  /** Copies the memory back. This blocks if it can, since WebGL may draw from it next. */
  enqueueReleaseGLObjects(memories: readonly WebCLMemoryObject[], ...events: Events): WebCLEvent {
    const shared = sharedObjects(this.live().context, memories);
    const reads = shared.map(
      ([memory, object]): Giver =>
        (waits, command) => {
          const bytes = new Uint8Array(memory.handle.size());
          command.landing = () => object.write(bytes);
          return this.handle.read(whole(memory, bytes), false, waits, command);
        },
    );
    const event = this.#several(CL.COMMAND_RELEASE_GL_OBJECTS, events, reads);
    this.context.scheduler.block([event.command.id]);
    return this.context.scheduler.unlessStrict(event);
  }

  /** Completes after all the commands before it. */
  enqueueMarker(event?: WebCLEvent | null): WebCLEvent {
    if (!event && this.live().context.scheduler.strict)
      fail("INVALID_EVENT", "a marker needs a new WebCLEvent");
    return this.#enqueue(CL.COMMAND_MARKER, [null, event], (_, command) =>
      this.handle.mark(false, undefined, command),
    );
  }

  /** In an out-of-order queue, later commands come after all earlier ones. */
  enqueueBarrier(): WebCLEvent {
    return this.#enqueue(CL.COMMAND_MARKER, [], (_, command) => this.handle.mark(true, undefined, command));
  }

  enqueueWaitForEvents(waitList: readonly WebCLEvent[]): WebCLEvent {
    this.live();
    if (toList(waitList, "the events").length === 0) fail("INVALID_VALUE", "there is no event to wait for");
    return this.#enqueue(CL.COMMAND_MARKER, [waitList], (waits, command) =>
      this.handle.mark(true, waits, command),
    );
  }

  /** Starts the commands so far at once. They start by themselves when the caller's code has run. */
  flush(): void {
    this.live().handle.flush();
  }

  /** Blocks, unless it is given a callback or the device cannot. What it returns can be awaited. */
  finish(callback?: (() => void) | null): Promise<void> {
    const { scheduler } = this.live().context;
    const unlessReleased = isCallback(callback) ? () => this.released || callback() : undefined;
    if (!unlessReleased) scheduler.refuseInCallback("a blocking finish");
    const marker = this.#give(CL.COMMAND_MARKER, [], (_, command) =>
      this.handle.mark(false, undefined, command),
    );
    return waitFor(scheduler, "finish", [marker], unlessReleased, () => {
      const news = this.#failures.splice(0).filter((command) => command.isNews);
      return news.map((command) => command.report())[0];
    });
  }

  /** @internal */
  noteFailure(command: Command): void {
    // The oldest is most likely the cause of the rest.
    this.#failures[Math.min(this.#failures.length, MAX_FAILURES)] = command;
  }

  #give(type: number, after: Command[], give: Giver, landing?: () => void): Command {
    const command = new Command(this.context, this, type);
    const failed = after.find((earlier) => earlier.error);
    if (failed)
      fail(
        "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
        `an event in the list failed: ${failed.report()?.message}`,
      );
    command.landing = landing;
    command.id = give(after.length > 0 ? Uint32Array.from(after, ({ id }) => id) : undefined, command);
    this.context.scheduler.wake();
    return command;
  }

  /** Gives the event to fill, and the commands to come after. */
  #check([waitList, blank]: Events, blocks: boolean): [WebCLEvent, Command[]] {
    const { context } = this.live();
    const after = waitList == null ? [] : checkEvents(waitList, context, blocks);
    if (blank == null) return [new WebCLEvent(), after];
    if (!(blank instanceof WebCLEvent) || blank.live().taken)
      fail("INVALID_EVENT", "a command can only take a new WebCLEvent");
    return [blank, after];
  }

  #enqueue(type: number, events: Events, give: Giver): WebCLEvent {
    const [event, after] = this.#check(events, false);
    event.taken = this.#give(type, after, give);
    return this.context.scheduler.unlessStrict(event);
  }

  /** One event for several commands. */
  #several(type: number, events: Events, givers: Giver[]): WebCLEvent {
    const [event, after] = this.#check(events, false);
    const parts = givers.map((give) => this.#give(type, after, give));
    event.taken = this.#give(type, [...after, ...parts], (waits, command) =>
      this.handle.mark(false, waits, command),
    );
    return event;
  }

  #read(type: number, { sides: locate, blocking, events }: Transfer): WebCLEvent {
    const { scheduler } = this.context;
    const [event, after] = this.#check(events, blocking);
    const [sides, landing] = locate();
    if (blocking) scheduler.refuseInCallback("a blocking read");
    const read = this.#give(
      type,
      after,
      (waits, command) => this.handle.read(sides, blocking, waits, command),
      landing,
    );
    event.taken = read;
    if (blocking && scheduler.block([read.id]) !== wasm.Obstacle.None) {
      fail(
        "INVALID_OPERATION",
        "this read cannot block, since its data is on its way from WebGPU: await its event",
      );
    }
    if (blocking) throwAny(read.report());
    return scheduler.unlessStrict(event);
  }

  #write(type: number, { sides, blocking, events }: Transfer): WebCLEvent {
    const { scheduler } = this.context;
    const [event, after] = this.#check(events, blocking);
    if (blocking) scheduler.refuseInCallback("a blocking write");
    event.taken = this.#give(type, after, (waits, command) =>
      this.handle.write(sides()[0], blocking, waits, command),
    );
    // Once the device has the data, only the event could tell that the write has not ended.
    if (blocking && (events[1] || scheduler.handle.progress(event.taken.id) < 0))
      scheduler.block([event.taken.id]);
    return scheduler.unlessStrict(event);
  }

  #copy(
    type: number,
    [from, to]: readonly [WebCLMemoryObject, WebCLMemoryObject],
    [source, target, size]: [Place, Place, Extent],
    events: Events,
  ): WebCLEvent {
    const places = Float64Array.of(...source, ...target, ...size);
    return this.#enqueue(type, events, (waits, command) =>
      this.handle.copy(from.handle, to.handle, places, waits, command),
    );
  }

  #buffer(buffer: WebCLBuffer): WebCLBuffer {
    return expect(buffer, WebCLBuffer, this.live().context);
  }

  #image(image: WebCLImage): WebCLImage {
    return expect(image, WebCLImage, this.live().context);
  }
}

function whole(memory: WebCLMemoryObject, bytes: Uint8Array): wasm.Sides {
  return new wasm.Sides(memory.handle, place(), bytes, place(), extent([bytes.length]));
}
