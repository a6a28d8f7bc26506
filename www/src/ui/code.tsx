// The panels of the source and of its WGSL, which light each other's lines.

import { computed, effect, untracked } from "@preact/signals";
import type { Diagnostic } from "webcl-wgpu";
import { Editor, type Mark } from "../editor/editor.js";
import { oncePerPlace } from "../place.js";
import { check } from "../state/check.js";
import { edit, opening, sketch } from "../state/document.js";
import { diagnostics } from "../state/program.js";
import { result, resultSetup } from "../state/result.js";
import { refresh } from "../state/setup.js";
import { currentShaders, shaders } from "../state/shaders.js";
import { Panel } from "./controls.js";
import { SketchName } from "./toolbar.js";

const TYPING_PAUSE_MS = 250;
const MAX_MESSAGES = 100;
const MAX_MESSAGE_LENGTH = 1000;
const GUARDS = { remains: "Guarded", launch: "Guarded, unless a launch's sizes prove it safe" };

let typing: ReturnType<typeof setTimeout> | undefined;

const source = Editor.forSource((text) => {
  edit((old) => ({ ...old, source: text }));
  clearTimeout(typing);
  // What is wrong with the source shows as its diagnostics.
  typing = setTimeout(() => refresh().catch(() => {}), TYPING_PAUSE_MS);
});
const wgsl = Editor.forWgsl();

/** What a run said of places in the source holds only for that source. */
const isResultOfSource = computed(() => resultSetup.value?.plan.source === sketch.value.source);
/** This is JSON, so that frames which say the same change nothing. */
const fromLaunches = computed(() => JSON.stringify(isResultOfSource.value ? result.value?.diagnostics : []));
const messages = computed(() =>
  oncePerPlace<Diagnostic>([...diagnostics.value, ...JSON.parse(fromLaunches.value)]),
);

const marks = computed((): Mark[] => {
  const guards = (currentShaders.value?.accesses ?? []).flatMap((access): Mark[] =>
    access.guard === "proved"
      ? []
      : [{ ...access, severity: "hint", message: `${GUARDS[access.guard]}: ${access.reason}` }],
  );
  const findings = isResultOfSource.value ? (check.value?.findings ?? []) : [];
  return [...messages.value, ...findings, ...guards];
});

effect(() => {
  if (opening.value > 0) source.load(untracked(() => sketch.value.source));
});
effect(() => wgsl.load(shaders.value.wgsl));
effect(() => {
  const all = marks.value;
  // An edit changes the marks while the editor is still applying it.
  queueMicrotask(() => source.mark(all));
});

const editors = [source, wgsl];
for (const [side, editor] of editors.entries()) {
  editor.onLine = (line) => {
    const all = currentShaders.value?.links ?? [];
    const origin = all.find((link) => link[side] === line)?.[0];
    const links = all.filter(([from]) => from === origin);
    for (const [at, each] of editors.entries()) {
      each.light([...new Set(links.map((link) => link[at] ?? 0))], at !== side);
    }
  };
}

/** Each message leads to its place in the source. */
export function Messages({ id, label, items }: { id: string; label: string; items: Diagnostic[] }) {
  if (items.length === 0) return null;
  return (
    <ul id={id} class="messages" aria-label={label}>
      {items.slice(0, MAX_MESSAGES).map((item, index) => (
        <li key={index}>
          <button
            type="button"
            class={item.severity}
            title={item.rendered.slice(0, MAX_MESSAGE_LENGTH)}
            onClick={() => source.select(item)}
          >
            <b>
              Line {item.line}, {item.code}:
            </b>{" "}
            {item.message.slice(0, MAX_MESSAGE_LENGTH)}
          </button>
        </li>
      ))}
      {items.length > MAX_MESSAGES && <li>{items.length - MAX_MESSAGES} more are marked in the source.</li>}
    </ul>
  );
}

function Guards() {
  const { accesses } = shaders.value;
  const count = (guard: string) => accesses.filter((access) => access.guard === guard).length;
  return (
    <span id="guards">
      Guards: {count("proved")} proved away, {count("launch")} settled at launch, {count("remains")} kept
    </span>
  );
}

export function SourcePanel() {
  return (
    <Panel id="source" title="OpenCL C" bar={<SketchName />}>
      <div id="source" class="editor" ref={source.mount} />
      <Messages id="diagnostics" label="Diagnostics" items={messages.value} />
    </Panel>
  );
}

export function WgslPanel() {
  return (
    <Panel id="wgsl" title="WGSL" bar={<Guards />}>
      <div id="wgsl" class="editor" ref={wgsl.mount} />
    </Panel>
  );
}
