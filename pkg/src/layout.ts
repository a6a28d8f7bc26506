// How to bind and launch a translated kernel from plain WebGPU. docs/layout.md has the whole recipe.

export interface Layout {
  version: 1;
  entryPoint: string;
  /** The local size that the shader was made for. Dispatch one work-group for each of OpenCL's. */
  localSize: [number, number, number];
  /** The size that each `__local` argument was given. */
  localArgs: { arg: number; bytes: number }[];
  /** The `maxComputeWorkgroupStorageSize` that the shader needs. */
  localBytes: number;
  /** All in group 0. A buffer that the kernel never touches has none. */
  bindings: Binding[];
}

/** Every bound range must be padded to a multiple of 16 bytes. */
export type Binding = { binding: number; type: "uniform" | "storage" | "read-only-storage" } & (
  | { content: "inputs"; size: number; fields: Field[] }
  | { content: "buffer"; args: number[]; written: number[] }
  | { content: "tables"; words: number[] }
  | { content: "printf" }
  | { content: "watchdog" | "findings"; size: number }
);

/** A `u32` at a byte offset of the inputs, or for `value` the bytes of an argument. */
export type Field = { offset: number } & (
  | { kind: "value"; arg: number; size: number }
  | { kind: "size" | "offset"; arg: number }
  | { kind: "image"; arg: number; field: "width" | "height" | "depth" | "channelOrder" | "channelType" }
  | { kind: "firstGroup" | "groupCount" | "globalOffset"; dimension: 0 | 1 | 2 }
  | { kind: "workDim" | "printfSize" }
);
