// A sketch as the part of an address after `#`.

import { fromBase64, toBase64 } from "../base64.js";
import { fromJson, toJson } from "./format.js";
import type { Sketch } from "./sketch.js";

const MAX_BYTES = 16 << 20;

/** A link holds what its sender sees, and of a file only the name. */
export async function toFragment(sketch: Sketch): Promise<string> {
  const buffers = sketch.buffers.map((buffer) => ({
    ...buffer,
    file: buffer.file && { name: buffer.file.name },
  }));
  const json = new Blob([toJson({ ...sketch, buffers, spare: [], saved: undefined })]);
  if (json.size > MAX_BYTES) throw new Error("the sketch has over 16 MB");
  const packed = await new Response(
    json.stream().pipeThrough(new CompressionStream("deflate")),
  ).arrayBuffer();
  return `#${toBase64(new Uint8Array(packed)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

export async function fromFragment(fragment: string): Promise<Sketch> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_BYTES) controller.error();
      else controller.enqueue(chunk);
    },
  });
  let text: string;
  try {
    const packed = new Blob([fromBase64(fragment.slice(1).replaceAll("-", "+").replaceAll("_", "/"))]);
    const unpacked = packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
    text = await new Response(unpacked).text();
  } catch {
    throw new Error(size > MAX_BYTES ? "it holds over 16 MB" : "it is damaged or cut short");
  }
  return fromJson(text);
}
