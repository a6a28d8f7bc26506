// JavaScript's own memory as the argument of a call.

import type { ArgInfo } from "../types.js";
import type { ImageShape } from "./images.js";
import { pack, unpack } from "./structs.js";

/** @internal Tells whether a call copies this argument back. The signature decides, and not the kernel's code. */
export function isOutput({ isConst, accessQualifier }: ArgInfo): boolean {
  return !isConst && accessQualifier !== "read_only";
}

/** @internal A view's bytes or a plain array, which a call copies to the device and perhaps back. */
export class HostArray {
  readonly arg: ArgInfo;
  readonly image?: ImageShape;
  /** Arrays overlap if they have the same space, and their ranges from `start` to `end` meet. */
  readonly space: object;
  readonly start: number;
  readonly end: number;
  isOutput: boolean;
  /** The device is to get these bytes. */
  input: Uint8Array;
  readonly #given: Uint8Array | unknown[];

  constructor(arg: ArgInfo, given: Uint8Array | unknown[], image?: ImageShape) {
    const isPlain = Array.isArray(given);
    this.arg = arg;
    this.image = image;
    this.space = isPlain ? given : given.buffer;
    this.start = isPlain ? 0 : given.byteOffset;
    this.end = this.start + given.length;
    this.isOutput = isOutput(arg);
    this.input = isPlain ? pack(arg, given) : given;
    this.#given = given;
  }

  /** Tells whether one buffer or image can stand for both arrays, which must overlap. */
  isSame(other: HostArray): boolean {
    const form = ({ arg, image, space }: HostArray) =>
      JSON.stringify([image, Array.isArray(space) && [arg.scalar, arg.lanes, arg.size, arg.layout]]);
    return this.start === other.start && this.end === other.end && form(this) === form(other);
  }

  /** Makes `input` independent of what the caller does next. */
  keep(): void {
    if (this.input === this.#given) this.input = this.input.slice();
  }

  /** Takes the contents again, now that an earlier call has filled them. */
  retake(): void {
    this.input = Array.isArray(this.#given) ? pack(this.arg, this.#given) : this.#given.slice();
  }

  /** The device's bytes go here, and `commit` must follow. */
  get output(): Uint8Array {
    return Array.isArray(this.#given) ? this.input : this.#given;
  }

  /** A plain array gets new elements, since its old ones may share parts with each other. */
  commit(): void {
    const given = this.#given;
    if (!Array.isArray(given)) return;
    for (const [index, element] of unpack(this.arg, this.input).entries()) given[index] = element;
  }
}
