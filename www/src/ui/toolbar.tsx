// The list of sketches, and the buttons that act on the open one.

import { EXAMPLES } from "../sketch/examples.js";
import type { Device } from "../sketch/sketch.js";
import { isChecking, stopCheck } from "../state/check.js";
import { clearComparison, comparison } from "../state/comparison.js";
import { device, hasGpu } from "../state/device.js";
import { adjust, entries, isStored, LINK, save, sketch, sketchId } from "../state/document.js";
import { deleteSketch, openById, openNew, share } from "../state/navigation.js";
import { complain, notice } from "../state/notice.js";
import { canPlay, isLaunching, isPlaying, run, setPlaying, status, stop } from "../state/stage.js";
import { isDark, switchTheme } from "../state/theme.js";
import { openSource, SOURCE_EXTENSIONS } from "../state/transfer.js";
import { Choice, FileButton } from "./controls.js";
import { ExportMenu } from "./export.js";

function choose(select: HTMLSelectElement): void {
  const id = select.value;
  notice.value = "";
  if (openById(id)) return;
  select.value = sketchId.value;
  if (confirm(`${notice.value} Delete it?`)) {
    deleteSketch(id);
    notice.value = "";
  }
}

function Sketches() {
  const { name } = sketch.value;
  const isListed =
    sketchId.value !== LINK && (!isStored.value || entries.value.some(({ key }) => key === sketchId.value));
  return (
    <div class="group">
      <select
        id="sketches"
        aria-label="Sketch"
        value={sketchId.value}
        onChange={({ currentTarget }) => choose(currentTarget)}
      >
        {!isListed && <option value={sketchId.value}>{name}</option>}
        {entries.value.length > 0 && (
          <optgroup label="Your sketches">
            {entries.value.map((entry) => (
              <option key={entry.key} value={entry.key}>
                {entry.sketch ? entry.sketch.name || "Untitled" : "A sketch that cannot be opened"}
              </option>
            ))}
          </optgroup>
        )}
        <optgroup label="Examples">
          {EXAMPLES.map((example) => (
            <option key={example.name} value={example.name}>
              {example.name}
            </option>
          ))}
        </optgroup>
      </select>
      <button type="button" onClick={() => openNew()}>
        New
      </button>
      <FileButton
        label="Open a source file"
        text="Open"
        accept={SOURCE_EXTENSIONS.join()}
        onFile={(file) => openSource(file).catch(complain(`Cannot open ${file.name}`))}
      />
      <button
        type="button"
        disabled={!isStored.value}
        onClick={() => confirm(`Delete “${name}” for good?`) && deleteSketch(sketchId.value)}
      >
        Delete
      </button>
    </div>
  );
}

export function SketchName() {
  return (
    <input
      id="name"
      type="text"
      aria-label="Name of the sketch"
      value={sketch.value.name}
      onInput={({ currentTarget }) => save((old) => ({ ...old, name: currentTarget.value }))}
    />
  );
}

/** While only a check or a comparison runs, the result stays. */
function StopButton() {
  const runs = status.value === "running" || isPlaying.value || isLaunching.value;
  const stopInspecting = () => {
    stopCheck();
    clearComparison();
  };
  return (
    <button
      type="button"
      id="stop"
      disabled={!runs && !isChecking.value && comparison.value !== "running"}
      onClick={runs ? stop : stopInspecting}
    >
      Stop
    </button>
  );
}

function Running() {
  const runOn = (chosen: Device) => {
    adjust((old) => ({ ...old, device: chosen }));
    run();
  };
  return (
    <div id="running" class="group">
      <button type="button" id="run" class="primary" title="Ctrl+Enter" onClick={() => run()}>
        Run
      </button>
      <button type="button" id="play" disabled={!canPlay.value} onClick={() => setPlaying(!isPlaying.value)}>
        {isPlaying.value && canPlay.value ? "Pause" : "Play"}
      </button>
      <StopButton />
      <Choice<Device>
        label="Device"
        value={device.value}
        options={hasGpu.value ? ["gpu", "cpu"] : ["cpu"]}
        titles={{ gpu: "GPU", cpu: hasGpu.value ? "CPU" : "CPU (no WebGPU here)" }}
        onChange={runOn}
      />
    </div>
  );
}

export function Toolbar() {
  return (
    <div id="toolbar">
      <h1>
        webcl-wgpu <span>OpenCL C in your browser</span>
      </h1>
      <Sketches />
      <Running />
      <div class="group">
        <button type="button" id="share" onClick={() => share().catch(complain("There is no link"))}>
          Share
        </button>
        <ExportMenu />
        <button type="button" id="theme" onClick={switchTheme}>
          {isDark.value ? "Light" : "Dark"}
        </button>
        <a href="selftest/index.html">Self-test</a>
      </div>
    </div>
  );
}
