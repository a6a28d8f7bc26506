// Classes whose types only some programs that use this package have: a worker has no elements, and Node no DOM.

export type Ambient<Name extends string, Otherwise = never> = Name extends keyof typeof globalThis
  ? (typeof globalThis)[Name] extends { prototype: infer Instance }
    ? Instance
    : Otherwise
  : Otherwise;

export type WebGPU<Name extends string> = Ambient<Name, object>;
