// A buffer's numbers as an opaque picture.

import { columnsOf, getNumber, isFloat, isInteger32, sizeOf, vectorOf, viewOf } from "../plan/element.js";
import type { Bytes, Memory } from "../plan/plan.js";
import type { View } from "../sketch/sketch.js";

const MAX_SIDE = 16384;
const MAX_PIXELS = 1 << 26;

export function checkPicture({ name, picture }: Memory): Memory["picture"] {
  const { width, height } = picture;
  if (Math.max(width, height) <= MAX_SIDE && width * height <= MAX_PIXELS) return picture;
  throw new RangeError(
    `${width} × ${height} pixels are too many for a picture. Give ${name} a length such as 256 × 256.`,
  );
}

/** In the packed view, each integer is four bytes of RGBA. */
export function seenAs(memory: Memory, view: View): Memory {
  if (view !== "packed" || !isInteger32(memory.element)) return memory;
  return { ...memory, element: vectorOf("uchar", 4) };
}

/** White is 1 for floats, 65,535 for the samples of deep pictures, and otherwise 255. */
export function toPicture(memory: Memory, bytes: Bytes): ImageData {
  const { element, isDeep } = memory;
  const { width, height, depth } = checkPicture(memory);
  const pixelBytes = depth * element.size;
  const pixel =
    depth === 1 ? element : { ...element, members: element.members.map((own) => ({ ...own, count: depth })) };
  const channels = columnsOf(pixel, 3).map(({ offset, scalar }) => {
    const isWide = scalar === "ushort" || (isDeep && sizeOf(scalar) > 1);
    return { offset, scalar, scale: isFloat(scalar) ? 255 : isWide ? 255 / 65535 : 1 };
  });
  const picture = new ImageData(width, height);
  const { data } = picture;
  const view = viewOf(bytes);
  const count = Math.min(width * height, Math.floor(bytes.length / pixelBytes));
  for (let channel = 0; channel < 3; channel++) {
    const { offset = 0, scalar = "uchar", scale = 1 } = channels[channel] ?? channels.at(-1) ?? {};
    for (let index = 0; index < count; index++) {
      const at = index * pixelBytes + offset;
      data[4 * index + channel] =
        scalar === "uchar" ? view.getUint8(at) : scale * Number(getNumber(view, at, scalar));
    }
  }
  for (let alpha = 3; alpha < data.length; alpha += 4) data[alpha] = 255;
  return picture;
}
