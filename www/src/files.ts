// Files that the user brings and takes.

import type { Upload } from "./arrays.js";
import { element } from "./dom.js";
import { readNpy } from "./npy.js";

/** The package keeps the colours of translucent pixels, which a canvas would round. */
async function decode(file: Blob, wasm: Promise<WebAssembly.Module>): Promise<ImageData> {
  const bitmap = await createImageBitmap(file, { colorSpaceConversion: "none", premultiplyAlpha: "none" });
  const { init } = await import("webcl-wgpu");
  const [webcl, pixels] = [
    await init({ wasm: await wasm, gpu: null }),
    new ImageData(bitmap.width, bitmap.height),
  ];
  webcl.enableExtension("WEBCL_html_image");
  const context = webcl.createContext();
  const buffer = context.createBuffer(webcl.MEM_READ_ONLY, bitmap);
  context.createCommandQueue().enqueueReadBuffer(buffer, true, 0, pixels.data.length, pixels.data);
  webcl.releaseAll();
  return pixels;
}

export async function readUpload(file: File, wasm: Promise<WebAssembly.Module>): Promise<Upload> {
  if (file.size === 0) throw new Error("it is empty");
  if (file.type.startsWith("image/")) return { kind: "picture", pixels: await decode(file, wasm) };
  const buffer = await file.arrayBuffer();
  return /\.npy$/i.test(file.name) ? readNpy(buffer) : { kind: "bytes", bytes: new Uint8Array(buffer) };
}

export function save(blob: Blob, download: string): void {
  const href = URL.createObjectURL(blob);
  element("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
