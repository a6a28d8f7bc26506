import type { Target } from "../export/export.js";
import { sketch } from "../state/document.js";
import { complain } from "../state/notice.js";
import { result, shownIn } from "../state/result.js";
import { readySetup } from "../state/setup.js";
import { download } from "../state/transfer.js";
import { createInspector } from "../state/workers.js";

const TARGETS: [Target, string, string][] = [
  ["page", "Standalone page", "One HTML file that needs no server"],
  ["javascript", "JavaScript host", "A script for Node, on the npm package"],
  ["c", "C host", "A program for any OpenCL driver"],
];

async function exportSketch(target: Target): Promise<void> {
  const setup = await readySetup();
  const { time = 0, mouse = [0.5, 0.5] } = result.value?.moment ?? {};
  const shown = shownIn(setup);
  const inspector = createInspector();
  const { makeExport } = await import("../export/export.js");
  const { file, name } = await makeExport(target, {
    title: sketch.value.name,
    plan: setup.plan,
    moment: { time, frame: 0, mouse },
    shown: shown && { name: shown.memory.name, view: shown.view },
    fill: () => inspector.call("fill", setup.plan).finally(() => inspector.stop()),
  });
  download(file, name);
}

export function ExportMenu() {
  return (
    <>
      <button type="button" popovertarget="export">
        Export
      </button>
      <div id="export" popover="auto">
        {TARGETS.map(([target, title, hint]) => (
          <button
            key={target}
            type="button"
            popovertarget="export"
            popovertargetaction="hide"
            onClick={() => exportSketch(target).catch(complain("The sketch cannot be exported"))}
          >
            {title} <small>{hint}</small>
          </button>
        ))}
      </div>
    </>
  );
}
