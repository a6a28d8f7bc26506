// Relates the shapes of arrays, which are outermost first, to the sizes of launches, which are width first.

import type { ImageType } from "webcl-wgpu";
import { columnCount, type ElementType } from "./element.js";
import { product } from "./parse.js";
import type { Memory } from "./plan.js";

export interface Shaped {
  element: ElementType;
  shape: number[];
}

export function imageDimensions(type: ImageType): number {
  return Number(type[0]) + Number(type.endsWith("array"));
}

/** In scalars of the shape (H, W, C), the last dimension is a pixel's channels. */
function hasChannels({ element, shape }: Shaped): boolean {
  return shape.length === 3 && columnCount(element) === 1 && (shape[2] ?? 0) <= 4;
}

/** Gives `dimensions` sizes with the same product, by joining the last ones or adding some of 1. */
export function withDimensions(sizes: number[], dimensions: number): number[] {
  const first = Array.from({ length: dimensions - 1 }, (_, axis) => sizes[axis] ?? 1);
  return [...first, product(sizes.slice(dimensions - 1))];
}

/** Gives the launch that covers an array, unless that has too few dimensions. */
export function extentOver(array: Shaped, dimensions: number): number[] | undefined {
  const sides = array.shape.toReversed().slice(dimensions === 2 && hasChannels(array) ? 1 : 0);
  return sides.length < dimensions ? undefined : withDimensions(sides, dimensions);
}

/** The slices of a volume lie one under another. A flat array takes the `sides` of the sketch. */
export function pictureOf(array: Shaped, sides: number[]): Memory["picture"] {
  const [width = 1, height = 1] = extentOver(array, 2) ?? (product(sides.slice(1)) > 1 ? sides : array.shape);
  return { width, height, depth: hasChannels(array) ? (array.shape[2] ?? 1) : 1 };
}

/** Gives the shape of `count` elements, from that of their numbers. */
export function shapeOfElements(numbers: number[], count: number): number[] {
  const perElement = product(numbers) / count;
  const last = numbers.at(-1) ?? 1;
  if (perElement === 1 && numbers.length > 0) return numbers;
  for (let length = numbers.length - 1; length > 0; length--) {
    if (product(numbers.slice(0, length)) === count) return numbers.slice(0, length);
  }
  return Number.isInteger(perElement) && last % perElement === 0
    ? [...numbers.slice(0, -1), last / perElement]
    : [count];
}
