import * as wasm from "../wasm/webcl.js";
import { loadModule, type WasmSource } from "./module.js";
import type { Description, Translation } from "./types.js";
import { checkOptions, toList, toSize } from "./webcl/convert.js";
import {
  type BuildOptions,
  DEFAULT_FILE_NAME,
  encodeIncludes,
  encodeSource,
  type Includes,
  joinBuildOptions,
  type Source,
} from "./webcl/source.js";

export interface DescribeOptions extends BuildOptions {
  /** A function is asked for each path that an `#include` may mean, and gives nothing if there is no such file. */
  includes?: Includes | ((path: string) => Source | null | undefined);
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
  /** The shader serves only these formats, by the name of the image. By default it reads them at run time. */
  imageFormats?: Record<string, { channelOrder: number; channelType: number }>;
  /** Buffers are packed together where a kernel would have more storage bindings. The default is 8. */
  maxStorageBuffers?: number;
  /** The shader serves any global size and offset. The last groups of a launch are then smaller. */
  uneven?: boolean;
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
const TRANSLATE_OPTIONS = [
  "kernel",
  "localSize",
  "localArgs",
  "imageFormats",
  "maxStorageBuffers",
  "uneven",
  "report",
] as const;

type Files = Pick<Map<string, Uint8Array>, "get">;

/** An exception must not unwind through the wasm module, so `rethrow` gives the first one afterwards. */
function filesOf(includes: DescribeOptions["includes"]): { files: Files; rethrow(): void } {
  if (typeof includes !== "function") return { files: encodeIncludes(includes), rethrow() {} };
  const thrown: unknown[] = [];
  const get = (path: string) => {
    try {
      const source = includes(path);
      return source == null ? undefined : encodeSource(source);
    } catch (error) {
      thrown.push(error);
      return undefined;
    }
  };
  return {
    files: { get },
    rethrow() {
      if (thrown.length > 0) throw thrown[0];
    },
  };
}

/** @internal Checks a source once, for any number of translations. */
export async function withProgram<T>(
  source: Source,
  options: DescribeOptions,
  use: (program: wasm.Checked) => T,
): Promise<T> {
  const { fileName = DEFAULT_FILE_NAME, strict, extensions = [] } = options;
  const bytes = encodeSource(source);
  const { files, rethrow } = filesOf(options.includes);
  const buildOptions = joinBuildOptions(options);
  const names = toList(extensions, "extensions").join(" ");
  await loadModule(options.wasm);
  const program = new wasm.Checked(String(fileName), bytes, files, buildOptions, Boolean(strict), names);
  try {
    rethrow();
    return use(program);
  } finally {
    program.free();
  }
}

/** @internal */
export function translateChecked(program: wasm.Checked, options: TranslateOptions): Translation {
  const { kernel, localSize, localArgs = {}, imageFormats = {}, maxStorageBuffers, uneven, report } = options;
  const sizes = localSize && toList(localSize, "localSize").map((size) => toSize(size, "a local size"));
  for (const [name, bytes] of Object.entries(localArgs)) {
    program.set_local_arg(name, toSize(bytes, `the size of \`${name}\``));
  }
  for (const [name, format] of Object.entries(imageFormats)) {
    program.set_image_format(name, format.channelOrder, format.channelType);
  }
  return program.translate(
    kernel == null ? undefined : String(kernel),
    sizes && Float64Array.from(sizes),
    maxStorageBuffers === undefined ? undefined : toSize(maxStorageBuffers, "maxStorageBuffers"),
    Boolean(uneven),
    Boolean(report),
  );
}

/** Checks OpenCL C, and tells what its kernels take. Faults in the source are diagnostics; wrong options reject. */
export async function describe(source: Source, options: DescribeOptions = {}): Promise<Description> {
  checkOptions(options, DESCRIBE_OPTIONS);
  return withProgram(source, options, (program) => program.describe());
}

/** Compiles OpenCL C to WGSL, with no GPU. Faults in the source are diagnostics; wrong options reject. */
export async function translate(source: Source, options: TranslateOptions = {}): Promise<Translation> {
  checkOptions(options, [...DESCRIBE_OPTIONS, ...TRANSLATE_OPTIONS]);
  return withProgram(source, options, (program) => translateChecked(program, options));
}
