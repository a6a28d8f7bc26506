// Files that the user brings and takes.

import type { Upload } from "./arrays.js";
import { element } from "./dom.js";
import { readNpy } from "./npy.js";
import { decode } from "./pictures.js";

export async function readUpload(file: File): Promise<Upload> {
  if (file.size === 0) throw new Error("it is empty");
  if (file.type.startsWith("image/")) return { kind: "picture", pixels: await decode(file) };
  const buffer = await file.arrayBuffer();
  return /\.npy$/i.test(file.name) ? readNpy(buffer) : { kind: "bytes", bytes: new Uint8Array(buffer) };
}

export function save(blob: Blob, download: string): void {
  const href = URL.createObjectURL(blob);
  element("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
