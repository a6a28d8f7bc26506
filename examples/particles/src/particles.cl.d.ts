// The webcl-wgpu plugin writes this file from the kernels beside it. Do not edit it.

import type * as cl from "webcl-wgpu/kernels";

export type Particle = { position: [number, number]; velocity: [number, number] };

export type Star = { position: [number, number]; mass: number };

declare const $step: cl.Kernel<
  [
    particles: cl.Pointer<ArrayBufferView, Particle>,
    star: Star | ArrayBufferView | ArrayBuffer,
    dt: number,
  ],
  {
    particles: cl.Pointer<ArrayBufferView, Particle>,
    star: Star | ArrayBufferView | ArrayBuffer,
    dt: number,
  },
  {
    particles: cl.Parameter<Particle>,
    star: cl.Parameter<Star>,
    dt: cl.Parameter<number>,
  }
>;
export { $step as step };
