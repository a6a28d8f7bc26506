// One step's kernel, sizes and arguments.

import { LABELS } from "../plan/form.js";
import { showSizes } from "../plan/parse.js";
import type { SettledStep } from "../plan/setup.js";
import type { Sketch, Step } from "../sketch/sketch.js";
import { switchKernel } from "../sketch/steps.js";
import { edit, withStep } from "../state/document.js";
import { program } from "../state/program.js";
import { run } from "../state/stage.js";
import { ArgumentRow } from "./argument.js";
import { Choice, Field } from "./controls.js";

function editAndRun(change: (sketch: Sketch) => Sketch): void {
  edit(change);
  run();
}

function Arrangement({ title, index, count }: { title: string; index: number; count: number }) {
  const arrange = (change: (steps: Step[]) => Step[]) => () =>
    editAndRun((old) => ({ ...old, steps: change(old.steps) }));
  const moveTo = (to: number) =>
    arrange((steps) => steps.toSpliced(index, 1).toSpliced(to, 0, ...steps.slice(index, index + 1)));
  return (
    <>
      <button
        type="button"
        aria-label={`Move ${title} up`}
        disabled={index === 0}
        onClick={moveTo(index - 1)}
      >
        ↑
      </button>
      <button
        type="button"
        aria-label={`Move ${title} down`}
        disabled={index === count - 1}
        onClick={moveTo(index + 1)}
      >
        ↓
      </button>
      <button
        type="button"
        aria-label={`Remove ${title}`}
        onClick={arrange((steps) => steps.toSpliced(index, 1))}
      >
        ×
      </button>
    </>
  );
}

export function StepForm({ step, index, count }: { step: SettledStep; index: number; count: number }) {
  const { settings, title, sizes, args } = step;
  const kernels = program.value?.kernels ?? [];
  const set = (key: keyof Step) => (text?: string) => edit(withStep(index, () => ({ [key]: text })));
  const choose = (name: string) => {
    const kernel = kernels.find((each) => each.name === name);
    if (kernel) editAndRun((old) => switchKernel(old, index, kernel));
  };
  return (
    <fieldset class="step" aria-label={`Step ${index + 1}`}>
      <div class="row">
        <b>Step {index + 1}</b>
        <Choice
          label={count > 1 ? LABELS.kernel(title) : "Kernel"}
          value={settings.kernel}
          options={[...new Set([...kernels.map(({ name }) => name), settings.kernel])]}
          onChange={choose}
        />
        <Field
          label={LABELS.repeats(title)}
          caption="repeats"
          value={settings.repeats}
          guess="1"
          onInput={set("repeats")}
        />
        {count > 1 && <Arrangement title={title} index={index} count={count} />}
      </div>
      {sizes && (
        <div class="row">
          <Field
            label={LABELS.global(title)}
            caption="global size"
            value={settings.global}
            guess={showSizes(sizes.global)}
            onInput={set("global")}
          />
          <Field
            label={LABELS.local(title)}
            caption="local size"
            value={settings.local}
            guess={sizes.local ? showSizes(sizes.local) : "any"}
            onInput={set("local")}
          />
        </div>
      )}
      {args.map((row) => (
        <ArgumentRow key={row.parameter.name} row={row} stepIndex={index} />
      ))}
    </fieldset>
  );
}
