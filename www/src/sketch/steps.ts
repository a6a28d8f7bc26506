// Keeps a sketch's steps in line with its kernels. Settings that go out of use are put aside, and never dropped.

import type { Kernel } from "../plan/kernel.js";
import { applyFormat1 } from "./format1.js";
import type { Sketch, Step } from "./sketch.js";

/** A step lists every parameter of its kernel, by which the kernel is known again under another name. */
export function stepFor(kernel: Kernel, step: Step = { kernel: kernel.name, args: [] }): Step {
  const names = new Set(kernel.args.map(({ name }) => name));
  const kept = step.args.filter(
    ({ name, ...settings }) => names.has(name) || Object.keys(settings).length > 0,
  );
  for (const { name } of kept) names.delete(name);
  return { ...step, kernel: kernel.name, args: [...kept, ...[...names].map((name) => ({ name }))] };
}

/** A kernel is taken for the step's own under a new name if most of their parameters have the same names. */
function resembles(step: Step, kernel: Kernel): boolean {
  const names = new Set(step.args.map(({ name }) => name));
  const shared = kernel.args.filter(({ name }) => names.has(name)).length;
  const larger = Math.max(names.size, kernel.args.length);
  return larger === 0 || shared > larger / 2;
}

/** Steps with no settings are not worth keeping. */
function putAside(steps: Step[], spare: Step[][]): Step[][] {
  const hasSettings = ({ global, local, repeats, args }: Step) =>
    global || local || repeats || args.some((arg) => Object.keys(arg).length > 1);
  return steps.length > 1 || steps.some(hasSettings) ? [steps, ...spare] : spare;
}

/** `before` has the kernels of the last source that compiled, none of which can be another's new name. */
export function followKernels(given: Sketch, kernels: Kernel[], before: Kernel[]): Sketch {
  const sketch = applyFormat1(given, kernels);
  const find = (step: Step) => kernels.find(({ name }) => name === step.kernel);
  const known = new Set([...before.map(({ name }) => name), ...sketch.steps.map(({ kernel }) => kernel)]);
  const unclaimed = new Set(kernels.filter(({ name }) => !known.has(name)));
  const renamed = new Map<string, Kernel>();
  const follow = (step: Step) => {
    const kernel =
      find(step) ?? renamed.get(step.kernel) ?? [...unclaimed].find((each) => resembles(step, each));
    if (!kernel) return step;
    unclaimed.delete(kernel);
    renamed.set(step.kernel, kernel);
    return stepFor(kernel, step);
  };
  const steps = sketch.steps.map(follow);
  if (steps.some(find)) return { ...sketch, steps };

  const earlier = sketch.spare.find((list) => list.length > 0 && list.every(find));
  const others = sketch.spare.filter((list) => list !== earlier);
  const fresh = kernels.slice(0, 1).map((kernel) => stepFor(kernel));
  return { ...sketch, steps: earlier?.map(follow) ?? fresh, spare: putAside(steps, others) };
}

/** Gives a step another kernel, with the settings that this kernel last had. */
export function switchKernel(sketch: Sketch, index: number, kernel: Kernel): Sketch {
  const earlier = sketch.spare.flat().find((step) => step.kernel === kernel.name);
  const others = sketch.spare.filter((list) => list.length > 1 || list[0] !== earlier);
  return {
    ...sketch,
    steps: sketch.steps.with(index, stepFor(kernel, earlier)),
    spare: putAside(sketch.steps.slice(index, index + 1), others),
  };
}
