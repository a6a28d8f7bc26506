// The result, with all that is needed to judge it.

import { useState } from "preact/hooks";
import { MAX_PRINTED } from "../run/printed.js";
import type { Sketch } from "../sketch/sketch.js";
import { compare, comparison } from "../state/comparison.js";
import { hasGpu } from "../state/device.js";
import { adjust, withBuffer } from "../state/document.js";
import { complain } from "../state/notice.js";
import { figure, result, resultSetup, shownIn, viewsOf } from "../state/result.js";
import { outcomes, printed, problem, request, setPlaying, status } from "../state/stage.js";
import { SAVE_FORMATS, saveResult } from "../state/transfer.js";
import { ComparisonView, showTiming } from "./comparison.js";
import { Choice, Panel, Scroller } from "./controls.js";
import { Picture } from "./picture.js";
import { Plot } from "./plot.js";
import { Remarks } from "./remarks.js";
import { Table } from "./table.js";

const MAX_PROBLEM_LENGTH = 1500;
const STATUS = { running: "Running…", stopped: "Stopped", failed: "No result" };
const VIEW_TITLES = { packed: "packed RGBA" };

function changeView(change: (sketch: Sketch) => Sketch): void {
  adjust(change);
  request("figure");
}

function Status() {
  const own = result.value;
  const done = own ? `${own.setup.plan.device.toUpperCase()} ${showTiming(own.timing)}` : "";
  return (
    <span id="status" data-status={status.value} data-outcomes={outcomes.value}>
      {status.value === "done" ? done : STATUS[status.value]}
    </span>
  );
}

function startComparison(): void {
  setPlaying(false);
  if (result.value) compare(result.value.setup.plan, result.value.moment);
}

function Choices() {
  const [format, setFormat] = useState<(typeof SAVE_FORMATS)[number]>("npy");
  const setup = resultSetup.value;
  if (!setup) return null;
  const shown = shownIn(setup);
  const isBusy = status.value !== "done";
  return (
    <div class="bar">
      {shown && (
        <>
          <Choice
            label="Buffer to show"
            value={shown.memory.name}
            options={setup.plan.memories.map(({ name }) => name)}
            onChange={(name) => changeView((old) => ({ ...old, shown: name }))}
          />
          <Choice
            label="Show as"
            value={shown.view}
            options={viewsOf(shown.memory)}
            titles={VIEW_TITLES}
            onChange={(view) => changeView(withBuffer(shown.memory.name, { view }))}
          />
          <Choice
            label="Format to save in"
            value={format}
            options={SAVE_FORMATS}
            onChange={(chosen) => setFormat(chosen)}
          />
          <button
            type="button"
            id="save"
            disabled={isBusy}
            onClick={() => saveResult(format).catch(complain("The buffer cannot be saved"))}
          >
            Save
          </button>
        </>
      )}
      <button
        type="button"
        id="compare"
        title="Compare the results and the times of both devices"
        disabled={isBusy || !hasGpu.value || comparison.value === "running"}
        onClick={startComparison}
      >
        GPU vs CPU
      </button>
    </div>
  );
}

function Figure() {
  const shown = figure.value;
  switch (shown?.kind) {
    case "picture":
      return <Picture name={shown.memory.name} bitmap={shown.bitmap} />;
    case "plot":
      return <Plot name={shown.memory.name} series={shown.series} />;
    case "table":
      return <Table {...shown} onChange={(changes) => changeView(withBuffer(shown.memory.name, changes))} />;
    case "fault":
      return <p class="error">{shown.message}</p>;
    default:
      return null;
  }
}

function Printed() {
  const text = printed.value;
  if (!text) return null;
  return (
    <Scroller id="printed" label="Printed output">
      {text.length > MAX_PRINTED && <small>Only the end of the output is kept.</small>}
      <pre>{text.slice(-MAX_PRINTED)}</pre>
    </Scroller>
  );
}

export function ResultPanel() {
  return (
    <Panel id="result" title="Result" bar={<Status />}>
      <Choices />
      <p id="problem" class="error" role="alert">
        {problem.value.slice(0, MAX_PROBLEM_LENGTH)}
      </p>
      <div id="figure" aria-busy={status.value === "running"}>
        <Figure />
      </div>
      <Printed />
      <ComparisonView />
      <Remarks />
    </Panel>
  );
}
