// The way to the bytes of WebGL's buffers, renderbuffers and textures.

import { CL } from "../../webcl/constants.js";
import { classOf, toBytes } from "../../webcl/convert.js";
import { fail } from "../../webcl/exception.js";
import type { SharedObject, SharedSurface, WebCLGLObjectInfo } from "./info.js";
import { paint, upload } from "./paint.js";
import { type GL, Loan } from "./state.js";

const ROW_PIXELS = 2048;

function refuse(what: string): never {
  fail("INVALID_GL_OBJECT", `that is no ${what} of the WebGL context`);
}

function readPixels(loan: Loan, [width, height]: [number, number], type: number, fill = 0): Uint8Array {
  const { gl } = loan;
  const pixels = new (type === gl.FLOAT ? Float32Array : Uint8Array)(4 * width * height).fill(fill);
  loan.plainPixels();
  gl.readPixels(0, 0, width, height, gl.RGBA, type, pixels);
  return toBytes(pixels);
}

function readBuffer(loan: Loan, buffer: WebGLBuffer, size: number): Uint8Array {
  const { gl, gl2 } = loan;
  if (gl2) {
    const bytes = new Uint8Array(size);
    loan.bindBuffer(buffer);
    gl2.getBufferSubData(gl.ARRAY_BUFFER, 0, bytes);
    return bytes;
  }
  const texture = gl.createTexture();
  const sides: [number, number] = [ROW_PIXELS, Math.ceil(size / 4 / ROW_PIXELS)];
  loan.later(() => gl.deleteTexture(texture));
  loan.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, ...sides, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
  if (
    !loan.target(() =>
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0),
    )
  ) {
    fail("OUT_OF_RESOURCES", "the buffer is too large to be read through WebGL 1");
  }
  paint(loan, buffer, size, sides);
  return readPixels(loan, sides, gl.UNSIGNED_BYTE).subarray(0, size);
}

/** @internal */
export function reachBuffer(gl: GL, buffer: WebGLBuffer): SharedObject {
  const bind = (loan: Loan): number => {
    if (classOf(buffer) !== "WebGLBuffer" || !gl.isBuffer(buffer)) refuse("buffer");
    loan.bindBuffer(buffer);
    if (gl.getParameter(gl.ARRAY_BUFFER_BINDING) !== buffer) refuse("vertex buffer");
    return gl.getBufferParameter(gl.ARRAY_BUFFER, gl.BUFFER_SIZE);
  };
  const size = Loan.of(gl, bind);
  const bound = <T>(work: (loan: Loan) => T) =>
    Loan.of(gl, (loan) =>
      bind(loan) === size
        ? work(loan)
        : fail("INVALID_GL_OBJECT", "the WebGL buffer's size has changed: call createFromGLBuffer again"),
    );
  // Memory cannot be empty, so one byte stands for a buffer that has no data.
  return {
    info: { glObject: buffer, type: CL.GL_OBJECT_BUFFER },
    read: () => bound((loan) => (size ? readBuffer(loan, buffer, size) : new Uint8Array(1))),
    write: (bytes) => bound(() => gl.bufferSubData(gl.ARRAY_BUFFER, 0, bytes.subarray(0, size))),
  };
}

/** `write` runs with the surface bound as the framebuffer. */
function reachSurface(
  gl: GL,
  info: WebCLGLObjectInfo,
  attach: () => void,
  write: (loan: Loan, bytes: Uint8Array, sides: [number, number], type: number) => void,
): SharedSurface {
  const bound = <T>(work: (loan: Loan) => T) =>
    Loan.of(gl, (loan) => (loan.target(attach) ? work(loan) : refuse("RGBA surface with pixels")));
  const [type, sides] = bound((loan) => {
    const type =
      gl.getParameter(gl.IMPLEMENTATION_COLOR_READ_TYPE) === gl.FLOAT ? gl.FLOAT : gl.UNSIGNED_BYTE;
    // WebGL does not tell a texture's size, but leaves an array as it is where a read passes the edge.
    const most: number = gl.getParameter(gl.MAX_TEXTURE_SIZE);
    const length = (line: [number, number]) => {
      const [one, other] = [0, 255].map((fill) => readPixels(loan, line, type, fill)) as [
        Uint8Array,
        Uint8Array,
      ];
      const edge = one.findIndex((byte, at) => byte !== other[at]);
      return edge < 0 ? most : Math.floor((edge * most) / one.length);
    };
    return [type, [length([most, 1]), length([1, most])] as [number, number]] as const;
  });
  return {
    info,
    read: () => bound((loan) => readPixels(loan, sides, type)),
    write: (bytes) => bound((loan) => write(loan, bytes, sides, type)),
    width: sides[0],
    height: sides[1],
    channelType: type === gl.FLOAT ? CL.FLOAT : CL.UNORM_INT8,
  };
}

/** @internal */
export function reachRenderbuffer(gl: GL, renderbuffer: WebGLRenderbuffer): SharedSurface {
  if (classOf(renderbuffer) !== "WebGLRenderbuffer" || !gl.isRenderbuffer(renderbuffer))
    refuse("renderbuffer");
  const attach = () =>
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, renderbuffer);
  Loan.of(gl, (loan) => {
    if (!loan.target(attach)) return;
    if (gl.getParameter(gl.SAMPLES) > 0)
      fail("INVALID_OPERATION", "a renderbuffer with several samples cannot be shared");
    if (gl.getParameter(gl.RED_BITS) > 8)
      fail("INVALID_IMAGE_FORMAT_DESCRIPTOR", "a shared renderbuffer has at most 8 bits a channel");
  });
  const info = { glObject: renderbuffer, type: CL.GL_OBJECT_RENDERBUFFER };
  return reachSurface(gl, info, attach, (loan, bytes, sides) =>
    paint(loan, upload(loan, bytes), bytes.length, sides),
  );
}

/** @internal */
export function reachTexture(gl: GL, target: number, level: number, texture: WebGLTexture): SharedSurface {
  if (
    target !== gl.TEXTURE_2D &&
    !(target >= gl.TEXTURE_CUBE_MAP_POSITIVE_X && target <= gl.TEXTURE_CUBE_MAP_NEGATIVE_Z)
  ) {
    fail("INVALID_VALUE", "the target must be TEXTURE_2D or a face of a cube map");
  }
  if (level !== 0 && !(level > 0 && level < 16 && "getBufferSubData" in gl)) {
    fail("INVALID_MIP_LEVEL", `level ${level} cannot be shared; WebGL 1 can share only level 0`);
  }
  if (classOf(texture) !== "WebGLTexture" || !gl.isTexture(texture)) refuse("texture");
  const attach = () => gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, target, texture, level);
  const info = { glObject: texture, type: CL.GL_OBJECT_TEXTURE2D, textureTarget: target, mipmapLevel: level };
  return reachSurface(gl, info, attach, (loan, bytes, sides, type) => {
    const bits = [gl.RED_BITS, gl.GREEN_BITS, gl.BLUE_BITS, gl.ALPHA_BITS].map((name) =>
      gl.getParameter(name),
    );
    // An upload must have the texture's own format, which WebGL does not tell.
    if (type !== gl.FLOAT && bits.some((count) => count !== 8))
      return paint(loan, upload(loan, bytes), bytes.length, sides);
    const channels = bits.filter(Boolean).length;
    const format = [loan.gl2?.RED, loan.gl2?.RG, gl.RGB][channels - 1] ?? gl.RGBA;
    const all = type === gl.FLOAT ? new Float32Array(bytes.buffer) : bytes;
    loan.plainPixels();
    loan.bindTexture(target, texture);
    const kept = channels === 4 ? all : all.filter((_, at) => at % 4 < channels);
    gl.texSubImage2D(target, level, 0, 0, ...sides, format, type, kept);
  });
}
