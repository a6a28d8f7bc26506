// The form: the steps, the buffers that they share, and the options of the whole run.

import { LABELS } from "../plan/form.js";
import { DEFAULT_BUDGET } from "../plan/setup.js";
import { MAX_STEPS, type Sketch } from "../sketch/sketch.js";
import { stepFor } from "../sketch/steps.js";
import { edit, sketch } from "../state/document.js";
import { program } from "../state/program.js";
import { setup } from "../state/setup.js";
import { run } from "../state/stage.js";
import { BufferRow } from "./buffer.js";
import { Field, Panel, Row } from "./controls.js";
import { StepForm } from "./step.js";

/** The new step has the first kernel that none uses, or else that of the last step. */
function addStep(): void {
  const { steps } = sketch.value;
  const kernels = program.value?.kernels ?? [];
  const unused = kernels.find(({ name }) => steps.every(({ kernel }) => kernel !== name));
  const last = steps.at(-1);
  const added = unused ? stepFor(unused) : last;
  if (!added) return;
  edit((old) => ({ ...old, steps: [...old.steps, added] }));
  run();
}

export function LaunchPanel() {
  const { steps, buffers } = setup.value;
  const set = (key: keyof Sketch) => (text?: string) => edit((old) => ({ ...old, [key]: text }));
  return (
    <Panel
      id="launch"
      title="Launch"
      bar={
        <span>
          What is in <i>italics</i> is a guess
        </span>
      }
    >
      <div id="form">
        {program.value && (
          <>
            {steps.map((step, index) => (
              <StepForm key={index} step={step} index={index} count={steps.length} />
            ))}
            <div class="row">
              <button type="button" disabled={steps.length >= MAX_STEPS} onClick={addStep}>
                Add a step
              </button>
              <Field
                label={LABELS.rounds}
                caption="rounds of all steps"
                value={sketch.value.rounds}
                guess="1"
                onInput={set("rounds")}
              />
            </div>
          </>
        )}
        {buffers.length > 0 && (
          <fieldset id="buffers">
            <legend>
              Buffers <small>Drop a picture, an array or a table on one</small>
            </legend>
            {buffers.map((buffer) => (
              <BufferRow key={buffer.memory.name} buffer={buffer} />
            ))}
          </fieldset>
        )}
        <fieldset>
          <legend>Options</legend>
          <Row name="build">
            <Field label="Build options" value={sketch.value.options} guess="none" onInput={set("options")} />
          </Row>
          <Row name="budget">
            <Field
              label={LABELS.budget}
              caption="seconds for a work-group"
              value={sketch.value.budget}
              guess={String(DEFAULT_BUDGET)}
              onInput={set("budget")}
            />
          </Row>
          <Row name="races">
            <label>
              <input
                type="checkbox"
                checked={sketch.value.checksRaces ?? false}
                onChange={({ currentTarget }) => {
                  edit((old) => ({ ...old, checksRaces: currentTarget.checked }));
                  run();
                }}
              />{" "}
              Check races however long it takes
            </label>
          </Row>
        </fieldset>
      </div>
    </Panel>
  );
}
