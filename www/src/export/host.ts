// What the hosts in JavaScript and in C have in common. Users' text reaches them only as literals or plain names.

import type { ElementType, Numeric } from "../plan/element.js";
import { type Argument, type Launch, type Memory, type Moment, numbersAt, type Plan } from "../plan/plan.js";

export const SOURCE_FILE = "kernel.cl";

/** The number keeps names apart, from each other and from the language's own. */
export function variableOf({ memories }: Plan, name: string): string {
  const plain = name
    .replace(/\W/g, "_")
    .slice(0, 60)
    .replace(/^(?![a-z])/i, "b");
  return `${plain}_${memories.findIndex((memory) => memory.name === name) + 1}`;
}

export const inputFile = (plan: Plan, { name }: Memory): string => `${variableOf(plan, name)}.in.bin`;
export const outputFile = (plan: Plan, { name }: Memory): string => `${variableOf(plan, name)}.out.bin`;

/** A host runs one frame, so the time and the mouse are plain values. */
export type HostArgument = Exclude<Argument, { kind: "moment" }>;

export function atMoment(arg: Argument, moment: Moment): HostArgument {
  return arg.kind === "moment"
    ? { kind: "value", element: arg.element, numbers: numbersAt(moment, arg) }
    : arg;
}

export interface Value {
  element: ElementType;
  numbers: Numeric[];
}

export const indent = (lines: string[], by: string): string[] => lines.map((line) => by + line);

/** Wraps each step's lines in the loops that the plan needs. `declare` is the word before a counter. */
export function loops(
  plan: Plan,
  declare: string,
  by: string,
  linesOf: (step: Launch, index: number) => string[],
): string[] {
  const loop = (counter: string, count: number, steps: Launch[], lines: string[]) => {
    const isUsed = steps.some(({ args }) =>
      args.some((arg) => arg.kind === "counter" && arg.from === counter),
    );
    if (count === 1 && !isUsed) return lines;
    return [
      `for (${declare} ${counter} = 0; ${counter} < ${count}; ${counter}++) {`,
      ...indent(lines, by),
      "}",
    ];
  };
  const steps = plan.steps.flatMap((step, index) =>
    loop("repeat", step.repeats, [step], linesOf(step, index)),
  );
  return loop("round", plan.rounds, plan.steps, steps);
}
