// A kernel as a JavaScript function.

import type { Ambient } from "../browser/ambient.js";
import { type Signature, toCall } from "./arguments.js";
import type { Pixels } from "./images.js";
import type { Range } from "./range.js";
import { type Launcher, type Sequence, whenPrepared } from "./sequence.js";
import type { Parameter } from "./structs.js";

/** A program with no types for WebGPU has only these members to tell its objects by. */
type DeviceBuffer = Ambient<"GPUBuffer", { mapAsync: unknown }>;
type DeviceTexture = Ambient<"GPUTexture", { createView: unknown }>;

/** Bytes that are passed as they are. */
export type Bytes = ArrayBuffer | DataView;

/** What a global or constant pointer takes. */
export type Pointer<View, Element> = View | Element[] | Bytes | DeviceBuffer | null;

/** What a pointer to `const` takes. */
export type ConstPointer<View, Element> = Pointer<View, Element> | readonly Element[];

export type Image = Pixels | DeviceTexture;

/** `List` has the types of the arguments by position, and `Named` by name. */
export interface Kernel<
  List extends unknown[] = unknown[],
  Named = Record<string, unknown>,
  Parameters = Record<string, Parameter>,
> {
  /** Resolves when the launch has ended, and the arrays that it may write are filled. */
  (range: Range, ...args: List): Promise<void>;
  (range: Range, args: Named): Promise<void>;
  /** Compiles what such a call needs, off the calling thread, and runs nothing. */
  warmUp(range: Range, ...args: List): Promise<void>;
  warmUp(range: Range, args: Named): Promise<void>;
  /** The parameters by name, for `pack`, `unpack` and `zeroed`. */
  readonly args: Parameters;
}

/** @internal `check` throws if the kernel can no longer be called. */
export function createFunction(
  signature: Signature,
  launcher: Launcher,
  sequence: Sequence,
  check?: () => void,
): Kernel {
  const kernel = (range: Range, ...given: unknown[]) => {
    check?.();
    const call = toCall(signature, range, given, launcher);
    return call.grid.global.includes(0) ? Promise.resolve() : sequence.run(launcher, call);
  };
  const warmUp = (range: Range, ...given: unknown[]) => {
    check?.();
    const call = toCall(signature, range, given, launcher);
    if (call.grid.global.includes(0)) return Promise.resolve();
    return whenPrepared(launcher, call, () => launcher.warmUp(call));
  };
  Object.defineProperty(kernel, "name", { value: signature.name });
  const args = Object.fromEntries(signature.args.map((arg) => [arg.name, structuredClone(arg)]));
  return Object.assign(kernel, { warmUp, args });
}

/** @internal A module with a function called `then` could not be awaited, so that kernel gets an underscore. */
export function exportedName(name: string, all: readonly { name: string }[]): string {
  if (name !== "then") return name;
  let free = "then_";
  while (all.some((other) => other.name === free)) free += "_";
  return free;
}
