// Source text and included files, as the compiler takes them.

/** OpenCL C, as text or as the bytes of a file. */
export type Source = string | Uint8Array;

/** The files that `#include` can name, by their paths. */
export type Includes = Record<string, Source> | ReadonlyMap<string, Source>;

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
