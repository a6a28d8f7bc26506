// WEBCL_html_image and WEBCL_html_video: pixels of the page's pictures, as straight-alpha RGBA8.

import { CL } from "../webcl/constants.js";
import type { WebCLContext } from "../webcl/context.js";
import { classOf } from "../webcl/convert.js";
import { fail } from "../webcl/exception.js";
import type { Ambient } from "./ambient.js";
import { readStraight } from "./gl/straight.js";

export type Canvas = Ambient<"HTMLCanvasElement" | "OffscreenCanvas">;
export type Picture = Ambient<"ImageData" | "ImageBitmap" | "HTMLImageElement"> | Canvas;
export type Video = Ambient<"HTMLVideoElement">;

/** @internal */
export function isCanvas(value: unknown): value is Canvas {
  return /^(HTMLCanvasElement|OffscreenCanvas)$/.test(classOf(value));
}

/** @internal */
export function isPicture(value: unknown): value is Picture {
  return (
    typeof value === "object" &&
    (isCanvas(value) || /^(ImageData|ImageBitmap|HTMLImageElement)$/.test(classOf(value)))
  );
}

/** @internal */
export function isVideo(value: unknown): value is HTMLVideoElement {
  return classOf(value) === "HTMLVideoElement";
}

/** @internal */
export function swapRedAndBlue(pixels: Uint8Array): Uint8Array {
  for (let at = 0; at < pixels.length; at += 4) {
    const red = pixels[at] ?? 0;
    pixels[at] = pixels[at + 2] ?? 0;
    pixels[at + 2] = red;
  }
  return pixels;
}

/** An element's attributes count, but not its style. */
function sidesOf(source: Exclude<Picture, ImageData> | Video): number[] {
  if (isVideo(source)) return [source.width || source.videoWidth, source.height || source.videoHeight];
  const isNatural = "complete" in source && !source.hasAttribute("width") && !source.hasAttribute("height");
  return isNatural ? [source.naturalWidth, source.naturalHeight] : [source.width, source.height];
}

/**
 * Tells whether `pixels`, which `drawing` has just drawn, are a frame of the video. One without a frame draws nothing,
 * and Chromium's may have none even after `loadeddata`. A transparent frame differs from that in replacing what is there.
 */
function isFrame(
  pixels: ImageData,
  video: HTMLVideoElement,
  drawing: OffscreenCanvasRenderingContext2D,
): boolean {
  if (pixels.data.some((byte) => byte !== 0)) return true;
  drawing.fillRect(0, 0, 1, 1);
  drawing.globalCompositeOperation = "copy";
  drawing.drawImage(video, 0, 0, pixels.width, pixels.height);
  return drawing.getImageData(0, 0, 1, 1).data[3] === 0;
}

/** @internal Gives the pixels scaled to `size`, or to the size that an element was given. */
export function pixelsOf(
  context: WebCLContext,
  source: Picture | HTMLVideoElement,
  size?: [number, number],
): ImageData {
  context.need(isVideo(source) ? "WEBCL_html_video" : "WEBCL_html_image");
  if ("data" in source) {
    return classOf(source.data) === "Uint8ClampedArray"
      ? source
      : fail("INVALID_HOST_PTR", "the ImageData must have 8-bit channels");
  }
  const hasPixels = isVideo(source)
    ? source.videoWidth
    : "complete" in source
      ? source.complete && source.naturalWidth
      : source.width && source.height;
  if (!hasPixels) fail("INVALID_HOST_PTR", "the picture is empty, or has not loaded yet");
  const [width = 0, height = 0] = size ?? sidesOf(source);
  const side = context.devices[0].getInfo(CL.DEVICE_IMAGE2D_MAX_WIDTH);
  if (!(width && height) || Math.max(width, height) > side) {
    fail("INVALID_IMAGE_SIZE", `a picture's sides must be 1 to ${side} pixels, not ${width} x ${height}`);
  }
  const drawing = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!drawing) fail("OUT_OF_HOST_MEMORY", "the browser has no room for a copy of the picture");
  try {
    drawing.drawImage(source, 0, 0, width, height);
    const pixels = drawing.getImageData(0, 0, width, height);
    if (!isVideo(source) && !isCanvas(source)) readStraight(source, pixels);
    if (!isVideo(source) || isFrame(pixels, source, drawing)) return pixels;
  } catch (error) {
    if ((error as Error).name !== "SecurityError")
      fail("INVALID_HOST_PTR", `the picture cannot be read: ${error}`);
    fail("SECURITY_ERR", "the picture is from another origin: serve it with CORS, and set its `crossOrigin`");
  }
  fail("INVALID_HOST_PTR", "the video has no frame yet: wait for its `requestVideoFrameCallback`");
}

/** @internal Draws some bytes of an array. `runs` has the start and the end of each run of them. */
export type Show = (runs: Uint32Array) => void;

/** @internal Gives the array for a read into a canvas, and what draws it there. */
export function canvasTarget(context: WebCLContext, canvas: Canvas): [Uint8Array, Show] {
  context.need("WEBCL_html_image");
  const { width, height } = canvas;
  const drawing = width && height ? (canvas as HTMLCanvasElement).getContext("2d") : null;
  if (!drawing) fail("INVALID_HOST_PTR", "the canvas is empty, or has another context than a 2D one");
  const pixels = drawing.createImageData(width, height);
  const show: Show = (runs) => {
    for (let run = 0; run < runs.length; run += 2) {
      const [from = 0, to = 0] = runs.subarray(run, run + 2);
      const end = (to + 3) >> 2;
      for (let at = from >> 2; at < end; ) {
        const x = at % width;
        const rows = x === 0 ? Math.max(1, Math.floor((end - at) / width)) : 1;
        const columns = Math.min(width - x, end - at);
        drawing.putImageData(pixels, 0, 0, x, Math.floor(at / width), columns, rows);
        at += columns * rows;
      }
    }
  };
  return [new Uint8Array(pixels.data.buffer), show];
}
