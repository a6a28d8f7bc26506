// Draws the bytes of a vertex buffer as pixels, a point for each. That is the only way out of a WebGL 1 buffer,
// and the only way into a renderbuffer.

import type { GL, Loan } from "./state.js";

const VERTEX = `attribute vec4 colour; attribute vec2 place; uniform vec2 size; varying vec4 shade;
  void main() { gl_Position = vec4((place + 0.5) / size * 2.0 - 1.0, 0, 1); gl_PointSize = 1.0; shade = colour; }`;
const FRAGMENT = "precision mediump float; varying vec4 shade; void main() { gl_FragColor = shade; }";

const programs = new WeakMap<GL, WebGLProgram>();

function programFor(gl: GL): WebGLProgram {
  let program = programs.get(gl);
  if (program && gl.isProgram(program)) return program;
  program = gl.createProgram();
  for (const [type, source] of [
    [gl.VERTEX_SHADER, VERTEX],
    [gl.FRAGMENT_SHADER, FRAGMENT],
  ] as const) {
    const shader = gl.createShader(type) as WebGLShader;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.bindAttribLocation(program, 0, "colour");
  gl.bindAttribLocation(program, 1, "place");
  gl.linkProgram(program);
  programs.set(gl, program);
  return program;
}

function useOwnAttributes(loan: Loan): void {
  const { gl, gl2 } = loan;
  const extension = gl2 ? null : gl.getExtension("OES_vertex_array_object");
  const array = gl2?.createVertexArray() ?? extension?.createVertexArrayOES() ?? null;
  loan.later(() => (gl2 ? gl2.deleteVertexArray(array) : extension?.deleteVertexArrayOES(array)));
  const binding = gl2?.VERTEX_ARRAY_BINDING ?? extension?.VERTEX_ARRAY_BINDING_OES ?? 0;
  loan.set(binding, array, (bound) =>
    gl2 ? gl2.bindVertexArray(bound) : extension?.bindVertexArrayOES(bound),
  );
}

/** @internal Binds a new buffer with these contents, for the time of the loan. */
export function upload(loan: Loan, data: ArrayBufferView): WebGLBuffer {
  const { gl } = loan;
  const buffer = gl.createBuffer();
  loan.later(() => gl.deleteBuffer(buffer));
  loan.bindBuffer(buffer);
  gl.bufferData(gl.ARRAY_BUFFER, data, gl.STREAM_DRAW);
  return buffer;
}

/** @internal Fills the bound framebuffer row by row. A last pixel may have under four of the buffer's bytes. */
export function paint(
  loan: Loan,
  buffer: WebGLBuffer,
  bytes: number,
  [width, height]: [number, number],
): void {
  const { gl, gl2 } = loan;
  const program = programFor(gl);
  loan.set<WebGLProgram | null>(gl.CURRENT_PROGRAM, program, (used) => gl.useProgram(used));
  gl.uniform2f(gl.getUniformLocation(program, "size"), width, height);
  loan.set(gl.VIEWPORT, [0, 0, width, height] as [number, number, number, number], (box) =>
    gl.viewport(...box),
  );
  loan.set(gl.COLOR_WRITEMASK, [true, true, true, true] as [boolean, boolean, boolean, boolean], (mask) =>
    gl.colorMask(...mask),
  );
  for (const feature of [gl.BLEND, gl.DITHER, gl.SCISSOR_TEST, ...(gl2 ? [gl2.RASTERIZER_DISCARD] : [])]) {
    loan.set<boolean>(feature, false, (isOn) => (isOn ? gl.enable(feature) : gl.disable(feature)));
  }
  useOwnAttributes(loan);
  const whole = bytes >> 2;
  upload(
    loan,
    new Uint16Array(2 * whole + 2).map((_, at) => (at & 1 ? (at >> 1) / width : (at >> 1) % width)),
  );
  gl.vertexAttribPointer(1, 2, gl.UNSIGNED_SHORT, false, 0, 0);
  gl.enableVertexAttribArray(1);
  gl.enableVertexAttribArray(0);
  loan.bindBuffer(buffer);
  for (const [first, count, components] of [
    [0, whole, 4],
    [whole, 1, bytes & 3],
  ] as const) {
    if (count === 0 || components === 0) continue;
    gl.vertexAttribPointer(0, components, gl.UNSIGNED_BYTE, true, 4, 0);
    gl.drawArrays(gl.POINTS, first, count);
  }
}
