// Reads and writes files with the code of `webcl run`, in a module that is fetched when it is first needed.

import type { Member } from "webcl-wgpu";
import instantiate, * as module from "../../files/wasm/webcl.js";
import url from "../../files/wasm/webcl_bg.wasm?url";
import { elementNamed, vectorOf } from "../plan/element.js";
import type { Bytes, Memory } from "../plan/plan.js";
import { imageDimensions, type Shaped, shapeOfElements } from "../plan/shape.js";
import { expose } from "../remote.js";
import type { Contents, Wanted } from "./contents.js";

/** The shape counts numbers, and so has an element's columns as its last dimension. */
interface Facts {
  members: Member[];
  shape: number[];
  isDeep: boolean;
  notes: string[];
}

const load = () => instantiate({ module_or_path: url });

function arrayOf(
  { element, imageType }: Wanted,
  text: string,
  { members, shape }: Facts,
  length: number,
): Shaped {
  if (imageType) {
    const dimensions = imageDimensions(imageType);
    const pixel = vectorOf(members[0]?.scalar ?? "uchar", shape[dimensions] ?? 1);
    return { element: pixel, shape: shape.slice(0, dimensions) };
  }
  const [prefix = "", rest] = text.split(":");
  const chosen = (rest === undefined ? undefined : elementNamed(prefix)) ?? element;
  const stored = length % chosen.size === 0 ? chosen : vectorOf("uchar", 1);
  return { element: stored, shape: shapeOfElements(shape, length / stored.size) };
}

const api = {
  /** `text` is the argument as `webcl run` takes it, such as `grey:photo.png`. */
  async read(wanted: Wanted, text: string, name: string, file: Blob): Promise<Contents> {
    await load();
    const converted = module.read(wanted, text, name, new Uint8Array(await file.arrayBuffer()));
    const facts: Facts = converted.facts();
    const bytes = converted.into_bytes() as Bytes;
    return {
      ...arrayOf(wanted, text, facts, bytes.length),
      bytes,
      isImage: wanted.imageType !== null,
      isPicture: file.type.startsWith("image/"),
      isDeep: facts.isDeep,
      notes: facts.notes,
    };
  },

  /** The name's extension decides the format. */
  async write(memory: Memory, name: string, bytes: Bytes): Promise<{ file: Blob; notes: string[] }> {
    await load();
    const { element, shape, image, isDeep } = memory;
    const converted = module.write(
      { element, shape, isDeep, isNormalised: image?.isNormalised ?? false },
      name,
      bytes,
    );
    const { notes }: Facts = converted.facts();
    return { notes, file: new Blob([converted.into_bytes() as Bytes]) };
  },
};

export type Files = typeof api;
expose(api);
