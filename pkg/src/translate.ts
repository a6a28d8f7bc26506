import * as wasm from "../wasm/webcl.js";
import { checkOptions, toList, toSize } from "./convert.js";
import type { Layout } from "./layout.js";
import { loadModule, type WasmSource } from "./module.js";
import type { ArgInfo } from "./signature.js";
import {
  DEFAULT_FILE_NAME,
  encodeIncludes,
  encodeSource,
  type Includes,
  type Settings,
  type Source,
} from "./source.js";

export interface TranslateOptions {
  /** Macros, as `-D` would give them. */
  defines?: Record<string, string | number>;
  /** As `clBuildProgram` takes them, such as `-I lib -cl-fast-relaxed-math`. */
  buildOptions?: string;
  includes?: Includes;
  /** What diagnostics call the source. */
  fileName?: string;
  /** Accept only WebCL 1.0's language. */
  strict?: boolean;
  /** The one kernel to translate. By default, all. */
  kernel?: string;
  /** One to three numbers. By default the kernel's `reqd_work_group_size`, or else 64. */
  localSize?: ArrayLike<number>;
  /** The bytes of `__local` arguments, by name. By default, one element for each work-item. */
  localArgs?: Record<string, number>;
  /** Those that a host would have enabled, such as `cl_khr_fp64`. */
  extensions?: readonly string[];
  /** Adds `accesses` and `lines` to each kernel. */
  report?: boolean;
  wasm?: WasmSource;
}

export interface Translation {
  /** Empty if the program is invalid. Leaves out a kernel that WGSL cannot express. */
  kernels: TranslatedKernel[];
  diagnostics: Diagnostic[];
}

export interface TranslatedKernel {
  name: string;
  args: ArgInfo[];
  wgsl: string;
  layout: Layout;
  accesses?: Access[];
  /** The source of each line of `wgsl` that has one. */
  lines?: (Location & { wgslLine: number })[];
}

/** Lines and columns count from 1, and the end is just past the last character. */
export interface Location {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

/** One access to memory in the source, and what becomes of its guard. */
export interface Access extends Location {
  access: "read" | "write";
  /** The names of what it may reach. */
  objects: string[];
  /** Proved needless, dropped at each launch whose sizes allow, or kept. */
  guard: "proved" | "launch" | "remains";
  reason: string;
}

export interface Diagnostic extends Location {
  severity: "error" | "warning" | "note";
  /** A stable name, such as `undeclared-name`. */
  code: string;
  message: string;
  /** The rule of the specification that was broken. */
  section: string | null;
  /** All of this with an excerpt of the source, as plain text. */
  rendered: string;
}

/** Compiles OpenCL C to WGSL, with no GPU. Faults in the source are diagnostics; wrong options reject. */
export async function translate(source: Source, options: TranslateOptions = {}): Promise<Translation> {
  checkOptions(options, [
    "defines",
    "buildOptions",
    "includes",
    "fileName",
    "strict",
    "kernel",
    "localSize",
    "localArgs",
    "extensions",
    "report",
    "wasm",
  ]);
  const {
    defines = {},
    buildOptions = "",
    fileName = DEFAULT_FILE_NAME,
    kernel,
    localSize,
    localArgs = {},
    extensions = [],
  } = options;
  const settings: Settings = {
    fileName,
    strict: Boolean(options.strict),
    defines: Object.entries(defines).map(([name, value]) => [name, String(value)]),
    buildOptions,
    extensions,
  };
  const selection = {
    kernel,
    localSize: localSize && toList(localSize, "localSize").map((size) => toSize(size, "a local size")),
    localArgs,
    report: Boolean(options.report),
  };
  const bytes = encodeSource(source);
  const files = encodeIncludes(options.includes);
  await loadModule(options.wasm);
  return wasm.translate(bytes, files, settings, selection);
}
