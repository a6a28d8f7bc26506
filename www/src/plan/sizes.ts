// Settles the sizes of the launches and the shapes of the buffers, each of which may follow from the other.

import type { Contents } from "../files/contents.js";
import type { Binding, BoundBuffer, BoundStep } from "./binding.js";
import { type Form, LABELS } from "./form.js";
import { dimensionsOf, guessExtent, guessLocalSize } from "./guess.js";
import { type Kernel, mainInput } from "./kernel.js";
import { parseSizes, product, showSizes } from "./parse.js";
import { extentOver, imageDimensions, type Shaped, withDimensions } from "./shape.js";

export interface StepSizes {
  global: number[];
  local?: number[];
  /** This is the global size before it was rounded up to whole groups. */
  extent: number[];
  /** The launch covers this input. */
  input?: Shaped;
  /** This says why a global size that was typed is probably not the one that is wanted. */
  doubt?: string;
}

export interface Sizes {
  steps: Map<BoundStep, StepSizes>;
  arrays: Map<BoundBuffer, Shaped>;
  /** These are the values of `width` and `height`. */
  sides: number[];
}

type ContentsOf = (buffer: BoundBuffer) => Contents | undefined;

const isPerGroup = ({ settings }: BoundBuffer) => settings.length?.trim() === "groups";

function largest<Item>(items: Item[], sizes: (item: Item) => number[]): Item | undefined {
  return items.toSorted((first, second) => product(sizes(second)) - product(sizes(first)))[0];
}

function givenShape(buffer: BoundBuffer, contentsOf: ContentsOf, form: Form): Shaped | undefined {
  const { settings, element, fill } = buffer;
  if (fill === "file" || fill === "values") return contentsOf(buffer);
  if (isPerGroup(buffer)) return undefined;
  const shape = form.read(LABELS.length(settings.name), settings.length, parseSizes)?.toReversed();
  return shape && { element, shape };
}

/** A launch follows the largest of its files and its main input. */
function sizeStep(step: BoundStep, kernel: Kernel, given: Map<BoundBuffer, Shaped>, form: Form): StepSizes {
  const { settings, title } = step;
  const main = mainInput(kernel);
  const inputs = [...step.buffers].flatMap(([name, buffer]) => {
    const array = given.get(buffer);
    const isMain = name === main?.name && (!main.isWritten || buffer.fill === "values");
    return array && (isMain || buffer.fill === "file") ? { ...array, buffer } : [];
  });
  const input = largest(inputs, ({ shape }) => shape);

  const typed = form.read(LABELS.global(title), settings.global, parseSizes);
  const isAny = settings.local?.trim() === "any";
  const typedLocal = isAny ? undefined : form.read(LABELS.local(title), settings.local, parseSizes);
  const dimensions = typed?.length ?? Math.max(dimensionsOf(kernel), typedLocal?.length ?? 1);
  const local = isAny ? undefined : (typedLocal ?? guessLocalSize(kernel, dimensions, typed));
  if (local && local.length !== dimensions) {
    form.faults.set(
      LABELS.local(title),
      `it needs as many dimensions as the global size, which has ${dimensions}`,
    );
  }
  const inWholeGroups = (sizes: number[]) =>
    sizes.map((size, axis) => Math.ceil(size / (local?.[axis] ?? 1)) * (local?.[axis] ?? 1));
  const covering = input && extentOver(input, dimensions);
  const extent = typed ?? covering ?? inWholeGroups(guessExtent(dimensions));
  const global = typed ?? inWholeGroups(extent);
  if (!typed) form.guesses.push(`${title} runs ${showSizes(global)} work-items`);
  if (local && !typedLocal && !kernel.requiredLocalSize) {
    form.guesses.push(`${title} has groups of ${showSizes(local)}`);
  }

  const covers = covering && [covering, inWholeGroups(covering)].some((sizes) => `${sizes}` === `${global}`);
  const sizes: StepSizes = { global, local, extent, input: covers ? input : undefined };
  if (dimensions < kernel.dimensions) {
    sizes.doubt = `${kernel.name} asks for ids in ${kernel.dimensions} dimensions, but its global size has ${dimensions}.`;
  } else if (covering && !covers && input.buffer.fill === "file") {
    const { name } = input.buffer.settings;
    sizes.doubt = `${name} has ${showSizes(covering)} elements, but ${title} runs ${showSizes(global)} work-items.`;
  }
  return sizes;
}

/** A buffer with no length has an element for each work-item of its largest launch, or the shape of its input. */
function followingShape(buffer: BoundBuffer, users: StepSizes[], form: Form): number[] {
  const { global = [1], extent = [1], local, input } = largest(users, ({ extent }) => extent) ?? {};
  if (isPerGroup(buffer)) {
    if (!local) form.faults.set(LABELS.length(buffer.settings.name), "“groups” needs a local size");
    return global.map((size, axis) => Math.ceil(size / (local?.[axis] ?? 1))).toReversed();
  }
  const isAlike =
    input?.element.name === buffer.element.name || product(input?.shape ?? []) === product(extent);
  return input && isAlike ? input.shape : extent.toReversed();
}

export function settleSizes({ steps, buffers }: Binding, contentsOf: ContentsOf, form: Form): Sizes {
  const given = new Map<BoundBuffer, Shaped>();
  for (const buffer of buffers) {
    const array = givenShape(buffer, contentsOf, form);
    if (array) given.set(buffer, array);
  }
  const sized = new Map<BoundStep, StepSizes>();
  for (const step of steps) {
    if (step.kernel) sized.set(step, sizeStep(step, step.kernel, given, form));
  }

  const all = [...sized.values()];
  const pictures = all.flatMap(({ input }) => (input ? [extentOver(input, 2) ?? []] : []));
  const extents = all.map(({ extent }) => extent);
  const [width = 1, height = 1] =
    [...extents, ...pictures].find(({ length }) => length > 1) ?? extents[0] ?? [];

  const arrays = new Map<BoundBuffer, Shaped>();
  for (const buffer of buffers) {
    const users = [...sized].flatMap(([step, sizes]) =>
      [...step.buffers.values()].includes(buffer) ? sizes : [],
    );
    let { element, shape } = given.get(buffer) ?? {
      element: buffer.element,
      shape: followingShape(buffer, users, form),
    };
    if (shape.length === 1 && shape[0] === width * height && height > 1) shape = [height, width];
    const { imageType } = buffer.parameter;
    if (imageType) shape = withDimensions(shape.toReversed(), imageDimensions(imageType)).toReversed();
    arrays.set(buffer, { element, shape });
  }
  return { steps: sized, arrays, sides: [width, height] };
}
