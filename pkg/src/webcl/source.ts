// Source text and included files, as the compiler takes them.

/** OpenCL C, as text or as the bytes of a file. */
export type Source = string | Uint8Array;

/** The files that `#include` can name, by their paths. */
export type Includes = Record<string, Source> | ReadonlyMap<string, Source>;

export interface BuildOptions {
  /** These macros are defined as `-D` would define them. */
  defines?: Record<string, string | number>;
  /** These are written as `clBuildProgram` takes them, such as `-I lib -cl-fast-relaxed-math`. */
  buildOptions?: string;
}

/** @internal Gives one build option. The space after a last backslash keeps it from escaping the quote. */
export function quoteOption(flag: string, value: string): string {
  return `${flag} "${value.replaceAll('"', '\\"').replace(/\\$/, "\\ ")}"`;
}

/** @internal */
export function joinBuildOptions({ defines = {}, buildOptions = "" }: BuildOptions): string {
  const macros = Object.entries(defines).map(([name, value]) => quoteOption("-D", `${name}=${value}`));
  return [...macros, buildOptions].join(" ");
}

/** @internal */
export const DEFAULT_FILE_NAME = "source.cl";

/** @internal */
export function encodeSource(source: Source): Uint8Array {
  if (typeof source === "string") return new TextEncoder().encode(source);
  if (source instanceof Uint8Array) return new Uint8Array(source);
  throw new TypeError("OpenCL C source must be a string or a Uint8Array");
}

/** @internal */
export function encodeIncludes(includes: Includes = {}): Map<string, Uint8Array> {
  const files = includes instanceof Map ? [...includes] : Object.entries(includes);
  return new Map(files.map(([path, source]) => [path.replace(/^\.\//, ""), encodeSource(source)]));
}
