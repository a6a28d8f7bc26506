// Reads a picture's translucent pixels whole. A 2D canvas multiplies colours by alpha, which loses their low bits.

import { Loan } from "./state.js";

let kept: WebGLRenderingContext | null = null;

/** @internal Corrects the pixels that a canvas gave for `source`, if there is WebGL and they are not scaled. */
export function readStraight(
  source: HTMLImageElement | ImageBitmap,
  { data, width, height }: ImageData,
): void {
  const everyAlpha = (holds: (at: number) => boolean) => {
    let at = 3;
    while (at < data.length && holds(at)) at += 4;
    return at >= data.length;
  };
  const sides = "complete" in source ? [source.naturalWidth, source.naturalHeight] : [width, height];
  if (sides[0] !== width || sides[1] !== height || everyAlpha((at) => data[at] === 255)) return;
  if (!kept || kept.isContextLost()) kept = new OffscreenCanvas(1, 1).getContext("webgl");
  const gl = kept;
  if (!gl) return;
  Loan.of(gl, (loan) => {
    const texture = gl.createTexture();
    loan.later(() => gl.deleteTexture(texture));
    loan.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, source);
    if (
      !loan.target(() =>
        gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0),
      )
    )
      return;
    const straight = new Uint8Array(data.length);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, straight);
    // WebGL draws an SVG at the size of its element.
    if (everyAlpha((at) => data[at] === straight[at])) data.set(straight);
  });
}
