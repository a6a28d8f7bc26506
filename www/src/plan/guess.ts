// Guesses what a sketch leaves unsaid, so that a pasted kernel runs as it is. The page shows each guess.

import type { Fill, Origin } from "../sketch/sketch.js";
import { type ElementType, isFloat } from "./element.js";
import type { Kernel, Parameter } from "./kernel.js";

const LOCAL_SIZES = [[64], [16, 16], [4, 4, 4]];
const EXTENTS = [[1024], [256, 256], [32, 32, 32]];

export const isOutput = ({ name }: Parameter): boolean =>
  /out|dst|dest|result|pixels|sum|hist|bins/i.test(name);
export const isPixel = ({ name }: ElementType): boolean => name === "uchar4" || name === "float4";

export function dimensionsOf({ dimensions, requiredLocalSize }: Kernel): number {
  return Math.max(dimensions, (requiredLocalSize?.findLastIndex((size) => size > 1) ?? 0) + 1);
}

export function guessExtent(dimensions: number): number[] {
  return EXTENTS[dimensions - 1] ?? [];
}

/** A kernel that knows nothing of groups leaves the choice to the device. */
export function guessLocalSize(kernel: Kernel, dimensions: number, global?: number[]): number[] | undefined {
  if (kernel.requiredLocalSize) return kernel.requiredLocalSize.slice(0, dimensions);
  if (!kernel.usesGroups) return undefined;
  return LOCAL_SIZES[dimensions - 1]?.map((usual, axis) => {
    let size = usual;
    while ((global?.[axis] ?? 0) % size !== 0) size /= 2;
    return size;
  });
}

export function guessOrigin({ name, scalar = "int", lanes }: Parameter, isFlat: boolean): Origin {
  if (isFloat(scalar)) {
    if (lanes === 2 && /mouse/i.test(name)) return "mouse";
    return lanes === 1 && /^(t|time)$/i.test(name) ? "time" : "value";
  }
  if (lanes !== 1) return "value";
  if (/^frame$/i.test(name)) return "frame";
  if (/^(w|n_?x|n?cols|columns)$|width/i.test(name)) return "width";
  if (/^(h|n_?y|n?rows)$|height/i.test(name)) return "height";
  if (!isFlat && /^m$/i.test(name)) return "height";
  if (!isFlat && /^(k|ld[abc])$/i.test(name)) return "width";
  if (/^(n[ijk]?|m)$|^num|count|size|len/i.test(name)) return isFlat ? "count" : "width";
  return "value";
}

/** The parameter is the first that the buffer is bound to. */
export function guessFill(parameter: Parameter, element: ElementType, isFlat: boolean): Fill {
  const isImage = parameter.kind === "image";
  if (parameter.isWritten && (isImage || isOutput(parameter))) return "zeros";
  if (!parameter.scalar && !parameter.members && !isImage) return "zeros";
  return isImage || (isPixel(element) && !isFlat) ? "picture" : "range";
}
