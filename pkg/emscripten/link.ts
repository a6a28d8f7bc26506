// The program as the driver's wasm module sees it: `Program` in `crate/capi/src/boundary/program.rs`.

import { Turns } from "../src/browser/turns.js";
import type { Runtime } from "./runtime.js";
import { webGl } from "./webgl.js";

/** A call that has yet to return to the program. */
export class Suspension {
  /** The entry point returned this. */
  value = 0;
  hasEnded = false;
  onEnd?: (value: number) => void;

  resume(failure: number | undefined): void {
    this.hasEnded = true;
    this.onEnd?.(failure ?? this.value);
  }
}

/** One entry into the module. They nest when a callback calls the driver. */
export interface Frame {
  maySuspend: boolean;
  suspension?: Suspension;
  /** Nothing may unwind the module's stack, so what a callback throws waits here until the module has returned. */
  thrown?: [unknown];
}

/** The module passes addresses and sizes as signed numbers. */
export class Link {
  frame?: Frame;
  readonly #runtime: Runtime;
  readonly #turns: Turns;
  /** `free` may wait for a lock and run other threads' calls meanwhile, so it is not called from within the module. */
  readonly #unfreed: number[] = [];

  constructor(runtime: Runtime, takeTurn: () => void) {
    this.#runtime = runtime;
    this.#turns = new Turns(takeTurn);
  }

  /** Throws if the bytes are not all within the program's memory. */
  view(start: number, length: number): Uint8Array {
    return new Uint8Array(this.#runtime.memory(), start >>> 0, length >>> 0);
  }

  memorySize(): number {
    return this.#runtime.memory().byteLength;
  }

  textLength(start: number): number {
    return new Uint8Array(this.#runtime.memory(), start >>> 0).indexOf(0);
  }

  /** Gives zeros, or null. */
  allocate(size: number): number {
    return this.#runtime.calloc(1, size);
  }

  free(block: number): void {
    this.#unfreed.push(block);
  }

  freeNow(): void {
    while (this.#unfreed.length > 0) this.#runtime.free(this.#unfreed.pop() as number);
  }

  callBack(index: number, words: Uint32Array): void {
    const frame = this.frame as Frame;
    if (frame.thrown) return;
    try {
      this.#runtime.tableEntry(index)(...words);
    } catch (thrown) {
      frame.thrown = [thrown];
    }
  }

  print(bytes: Uint8Array): void {
    const block = this.allocate(bytes.length);
    if (block === 0 || this.frame?.thrown) return;
    this.view(block, bytes.length).set(bytes);
    this.#runtime.print(block, bytes.length);
    this.free(block);
  }

  note(message: string): void {
    this.#runtime.printError(`webcl: ${message}`);
  }

  variable(name: string): string {
    return String(this.#runtime.member.settings?.[name] ?? globalThis.process?.env?.[name] ?? "");
  }

  readFile(path: string): Uint8Array | undefined {
    return this.#runtime.readFile(path);
  }

  requestTurn(yields: number | boolean): void {
    this.#turns.request(Boolean(yields));
  }

  defersCallbacks(): boolean {
    return this.#runtime.defersCallbacks;
  }

  maySuspend(): boolean {
    return this.frame?.maySuspend ?? false;
  }

  /** Tells whether a call that need not wait should still let the page's own tasks run. */
  shouldYield(): boolean {
    return this.#turns.shouldYield();
  }

  suspend(): Suspension {
    const frame = this.frame as Frame;
    frame.suspension = new Suspension();
    return frame.suspension;
  }

  /** EGL's handles are not those of Emscripten's table, and stand for the current context. */
  findWebGL(handle: number): ReturnType<typeof webGl> | undefined {
    const tables = this.#runtime.gl();
    const gl = (tables?.contexts[handle >>> 0] ?? tables?.currentContext)?.GLctx;
    return gl && webGl(gl, tables as NonNullable<typeof tables>);
  }
}
