import type { Moment } from "./plan/plan.js";

/** Gives the pointer's place in the picture of a canvas that is scaled to fit its box. */
export function mouseIn(canvas: HTMLCanvasElement, { offsetX, offsetY }: PointerEvent): Moment["mouse"] {
  const { width, height, clientWidth, clientHeight } = canvas;
  const scale = Math.min(clientWidth / width, clientHeight / height);
  return [
    0.5 + (offsetX - clientWidth / 2) / scale / width,
    0.5 + (offsetY - clientHeight / 2) / scale / height,
  ];
}
