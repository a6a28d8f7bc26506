/** One of WebGPU's classes, if the program that uses this package has their types. */
export type WebGPU<Name extends string> =
  typeof globalThis extends Record<Name, { prototype: infer Instance }> ? Instance : object;
