// Borrows a page's WebGL context, and leaves its state as it was.

import type { Ambient } from "../ambient.js";

export type GL = Ambient<"WebGLRenderingContext" | "WebGL2RenderingContext">;

/** @internal */
export class Loan {
  readonly gl: GL;
  /** This is absent for WebGL 1. */
  readonly gl2?: WebGL2RenderingContext;
  readonly #undo: (() => void)[] = [];

  private constructor(gl: GL) {
    this.gl = gl;
    this.gl2 = "getBufferSubData" in gl ? gl : undefined;
  }

  static of<T>(gl: GL, work: (loan: Loan) => T): T {
    const loan = new Loan(gl);
    try {
      return work(loan);
    } finally {
      for (const undo of loan.#undo.reverse()) undo();
    }
  }

  later(undo: () => void): void {
    this.#undo.push(undo);
  }

  /** Changes the state that `getParameter(name)` gives. */
  set<T>(name: number, value: T, setter: (value: T) => void): void {
    const old: T = this.gl.getParameter(name);
    this.later(() => setter(old));
    setter(value);
  }

  bindBuffer(
    buffer: WebGLBuffer | null,
    target: number = this.gl.ARRAY_BUFFER,
    name: number = this.gl.ARRAY_BUFFER_BINDING,
  ): void {
    this.set(name, buffer, (bound) => this.gl.bindBuffer(target, bound));
  }

  /** `target` may be the face of a cube. */
  bindTexture(target: number, texture: WebGLTexture | null): void {
    const { gl } = this;
    const [whole, name] =
      target === gl.TEXTURE_2D
        ? [target, gl.TEXTURE_BINDING_2D]
        : [gl.TEXTURE_CUBE_MAP, gl.TEXTURE_BINDING_CUBE_MAP];
    this.set(name, texture, (bound) => gl.bindTexture(whole, bound));
  }

  /** Binds a framebuffer of our own, and tells whether it is complete with what `attach` gives it. */
  target(attach: () => void): boolean {
    const { gl, gl2 } = this;
    const framebuffer = gl.createFramebuffer();
    this.later(() => gl.deleteFramebuffer(framebuffer));
    if (gl2)
      this.set<WebGLFramebuffer | null>(gl2.READ_FRAMEBUFFER_BINDING, framebuffer, (bound) =>
        gl.bindFramebuffer(gl2.READ_FRAMEBUFFER, bound),
      );
    this.set<WebGLFramebuffer | null>(gl.FRAMEBUFFER_BINDING, framebuffer, (bound) =>
      gl.bindFramebuffer(gl2?.DRAW_FRAMEBUFFER ?? gl.FRAMEBUFFER, bound),
    );
    attach();
    return gl.checkFramebufferStatus(gl.FRAMEBUFFER) === gl.FRAMEBUFFER_COMPLETE;
  }

  /** Pixels then move to and from arrays packed and unchanged. */
  plainPixels(): void {
    const { gl, gl2 } = this;
    const store = (name: number, value: number) =>
      this.set(name, value, (mode) => gl.pixelStorei(name, mode));
    for (const name of [gl.PACK_ALIGNMENT, gl.UNPACK_ALIGNMENT]) store(name, 4);
    for (const name of [gl.UNPACK_FLIP_Y_WEBGL, gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL]) store(name, 0);
    if (!gl2) return;
    for (const side of ["PACK", "UNPACK"] as const) {
      for (const what of ["ROW_LENGTH", "SKIP_ROWS", "SKIP_PIXELS"] as const)
        store(gl2[`${side}_${what}`], 0);
      this.bindBuffer(null, gl2[`PIXEL_${side}_BUFFER`], gl2[`PIXEL_${side}_BUFFER_BINDING`]);
    }
  }
}
