// What may make a result other than it seems: later edits, findings, doubtful sizes and guesses.

import { takes } from "../plan/plan.js";
import type { Setup } from "../plan/setup.js";
import { check, isChecking } from "../state/check.js";
import { edit, withStep } from "../state/document.js";
import { resultSetup } from "../state/result.js";
import { isOutdated, run, status } from "../state/stage.js";
import { Messages } from "./code.js";
import { Scroller } from "./controls.js";

function verdict(setup: Setup): string {
  if (!check.value) return isChecking.value ? "Checking the accesses…" : "The accesses were not checked.";
  const { findings, includesRaces, failure } = check.value;
  if (failure !== undefined) return `The check of the accesses did not end: ${failure}`;
  if (findings.length > 0) return "The result may be wrong:";
  const lead = takes(setup.plan, "time", "frame", "mouse") ? "In the frames checked, no" : "No";
  if (includesRaces) return `${lead} access was out of range, and there was no race.`;
  return `${lead} access was out of range. The run is too large for a quick check of races: see the options.`;
}

function followInput(stepIndex: number): void {
  edit(withStep(stepIndex, () => ({ global: undefined })));
  run();
}

export function Remarks() {
  const setup = resultSetup.value;
  if (!setup || status.value !== "done") return null;
  const findings = check.value?.findings ?? [];
  const { guesses } = setup.form;
  return (
    <Scroller id="remarks" label="Remarks on the result">
      {isOutdated.value && (
        <p id="outdated" class="warning">
          The sketch has changed since this result. Press Run.
        </p>
      )}
      <p
        id="verdict"
        role="status"
        class={findings.length > 0 ? "error" : undefined}
        aria-busy={isChecking.value}
      >
        {verdict(setup)}
      </p>
      <Messages id="findings" label="Findings" items={findings} />
      {setup.steps.map(
        ({ sizes }, index) =>
          sizes?.doubt && (
            <p key={index} class="doubt warning">
              {sizes.doubt}{" "}
              <button type="button" disabled={isOutdated.value} onClick={() => followInput(index)}>
                Fit the launch
              </button>
            </p>
          ),
      )}
      {guesses.length > 0 && (
        <p id="guesses">
          Guessed: <i>{guesses.join("; ")}.</i>
        </p>
      )}
    </Scroller>
  );
}
