import * as wasm from "../wasm/webcl.js";
import { loadModule, type WasmSource } from "./module.js";
import type { Description, Translation } from "./types.js";
import { checkOptions, toList, toSize } from "./webcl/convert.js";
import {
  DEFAULT_FILE_NAME,
  encodeIncludes,
  encodeSource,
  type Includes,
  type Source,
} from "./webcl/source.js";

export interface DescribeOptions {
  /** These macros are defined as `-D` would define them. */
  defines?: Record<string, string | number>;
  /** These are written as `clBuildProgram` takes them, such as `-I lib -cl-fast-relaxed-math`. */
  buildOptions?: string;
  includes?: Includes;
  /** Diagnostics call the source by this name. */
  fileName?: string;
  /** This accepts only WebCL 1.0's language. */
  strict?: boolean;
  /** These are the extensions that a host would have enabled, such as `cl_khr_fp64`. */
  extensions?: readonly string[];
  wasm?: WasmSource;
}

export interface TranslateOptions extends DescribeOptions {
  /** Only this kernel is translated. By default, all are. */
  kernel?: string;
  /** This has one to three numbers. The default is the kernel's `reqd_work_group_size`, or else 64. */
  localSize?: ArrayLike<number>;
  /** This has the bytes of `__local` arguments, by name. The default is one element for each work-item. */
  localArgs?: Record<string, number>;
  /** This adds `accesses` and `lines` to each kernel. */
  report?: boolean;
}

const DESCRIBE_OPTIONS = [
  "defines",
  "buildOptions",
  "includes",
  "fileName",
  "strict",
  "extensions",
  "wasm",
] as const;

function encodeProgram(source: Source, options: DescribeOptions) {
  const { defines = {}, buildOptions = "", fileName = DEFAULT_FILE_NAME, extensions = [] } = options;
  const settings = {
    fileName,
    strict: Boolean(options.strict),
    defines: Object.entries(defines).map(([name, value]) => [name, String(value)]),
    buildOptions,
    extensions,
  };
  return [encodeSource(source), encodeIncludes(options.includes), settings] as const;
}

/** Checks OpenCL C, and tells what its kernels take. Faults in the source are diagnostics; wrong options reject. */
export async function describe(source: Source, options: DescribeOptions = {}): Promise<Description> {
  checkOptions(options, DESCRIBE_OPTIONS);
  const program = encodeProgram(source, options);
  await loadModule(options.wasm);
  return wasm.describe(...program);
}

/** Compiles OpenCL C to WGSL, with no GPU. Faults in the source are diagnostics; wrong options reject. */
export async function translate(source: Source, options: TranslateOptions = {}): Promise<Translation> {
  checkOptions(options, [...DESCRIBE_OPTIONS, "kernel", "localSize", "localArgs", "report"]);
  const { kernel, localSize, localArgs = {} } = options;
  const selection = {
    kernel,
    localSize: localSize && toList(localSize, "localSize").map((size) => toSize(size, "a local size")),
    localArgs,
    report: Boolean(options.report),
  };
  const program = encodeProgram(source, options);
  await loadModule(options.wasm);
  return wasm.translate(...program, selection);
}
