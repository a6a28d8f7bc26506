// What a file, or a list of typed values, gives a buffer.

import type { ImageType, PixelType } from "webcl-wgpu";
import type { ElementType } from "../plan/element.js";
import type { Bytes } from "../plan/plan.js";

/** This describes the parameter that a file is read for. */
export interface Wanted {
  name: string;
  element: ElementType;
  /** The type has no members of its own, as a union has none. */
  isOpaque: boolean;
  imageType: ImageType | null;
  pixelType: PixelType | null;
}

export interface Contents {
  bytes: Bytes;
  element: ElementType;
  /** This counts elements, outermost first. */
  shape: number[];
  isImage: boolean;
  isPicture: boolean;
  /** The file is a picture with more than 8 bits in a sample. */
  isDeep: boolean;
  notes: string[];
}
