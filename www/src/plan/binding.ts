// Binds each buffer or image parameter of each step to a named buffer.

import { type BufferSettings, type Fill, named, type Sketch, type Step } from "../sketch/sketch.js";
import { columnCount, type ElementType, elementNamed, elementOf } from "./element.js";
import { type Form, LABELS } from "./form.js";
import { guessFill } from "./guess.js";
import { isMemory, type Kernel, type Parameter } from "./kernel.js";
import { quote } from "./parse.js";

/** The page goes through the numbers of an element one by one. */
const MAX_ELEMENT_BYTES = 1 << 20;
/** Each argument, and each number of a struct, may be a row of the form. */
const MAX_FIELDS = 2048;

export interface BoundStep {
  settings: Step;
  /** This is absent if the source has no such kernel, or the playground cannot run it. */
  kernel?: Kernel;
  /** Messages call the step by this. */
  title: string;
  /** The keys are the parameters' names. */
  buffers: Map<string, BoundBuffer>;
}

export interface BoundBuffer {
  settings: BufferSettings;
  /** The first parameter that the buffer is bound to gives it its type. */
  parameter: Parameter;
  element: ElementType;
  fill: Fill;
}

export interface Binding {
  steps: BoundStep[];
  buffers: BoundBuffer[];
}

const typeOf = (parameter: Parameter) => parameter.imageType ?? elementOf(parameter).name;

/** Where there are several steps, an argument's label says which it is in. */
export function titleOfArgument(name: string, { title, settings }: BoundStep): string {
  return title === settings.kernel ? name : `${name} in ${title}`;
}

function parseType(text: string): ElementType {
  const element = elementNamed(text.trim());
  if (!element) throw new Error(`${quote(text)} is not a type such as float or uchar4`);
  return element;
}

export function bind(sketch: Sketch, kernels: Kernel[], form: Form): Binding {
  const buffers = new Map<string, BoundBuffer>();

  let fields = 0;

  /** Tells why the page has no room for one more step of this kernel. */
  function excessOf({ args }: Kernel): string | undefined {
    const oversized = args.find(({ size = 0 }) => size > MAX_ELEMENT_BYTES);
    if (oversized)
      return `the playground takes no type of over ${MAX_ELEMENT_BYTES >> 20} MB, as that of ${oversized.name} is`;
    for (const arg of args) fields += arg.kind === "struct" ? columnCount(elementOf(arg)) : 1;
    return fields > MAX_FIELDS
      ? `the playground takes at most ${MAX_FIELDS} arguments and struct members in all`
      : undefined;
  }

  /** Parameters of one name share a buffer, unless their types differ. */
  function defaultName(parameter: Parameter): string {
    for (let number = 1; ; number++) {
      const name = number === 1 ? parameter.name : `${parameter.name}_${number}`;
      const other = buffers.get(name)?.parameter;
      if (!other || typeOf(other) === typeOf(parameter)) return name;
    }
  }

  function create(name: string, parameter: Parameter, kernel: Kernel): BoundBuffer {
    const settings = named(sketch.buffers, name);
    const element = form.read(LABELS.type(name), settings.type, parseType) ?? elementOf(parameter);
    const fill = settings.fill ?? guessFill(parameter, element, kernel.dimensions === 1);
    const buffer = { settings, parameter, element, fill };
    buffers.set(name, buffer);
    return buffer;
  }

  const steps = sketch.steps.map((settings, index): BoundStep => {
    const kernel = kernels.find(({ name }) => name === settings.kernel);
    const title = sketch.steps.length > 1 ? `step ${index + 1}` : settings.kernel;
    const fault = kernel ? excessOf(kernel) : `the source has no kernel called ${quote(settings.kernel)}`;
    if (fault) form.faults.set(LABELS.kernel(title), fault);
    if (fault || !kernel) return { settings, title, buffers: new Map() };
    const step: BoundStep = { settings, kernel, title, buffers: new Map() };
    for (const parameter of kernel.args.filter(isMemory)) {
      const name = named(settings.args, parameter.name).buffer?.trim() || defaultName(parameter);
      const buffer = buffers.get(name) ?? create(name, parameter, kernel);
      if (buffer.parameter.imageType !== parameter.imageType) {
        const label = LABELS.buffer(titleOfArgument(parameter.name, step));
        form.faults.set(
          label,
          `${quote(name)} is made for ${buffer.parameter.typeName}, so choose another name`,
        );
      }
      step.buffers.set(parameter.name, buffer);
    }
    return step;
  });
  return { steps, buffers: [...buffers.values()] };
}
