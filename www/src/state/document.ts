// The open sketch. Each edit is saved at once, and never over work that this tab has not seen.

import { batch, signal } from "@preact/signals";
import { releaseAttachments } from "../sketch/attachments.js";
import { BLANK, EXAMPLES } from "../sketch/examples.js";
import { toJson } from "../sketch/format.js";
import * as library from "../sketch/library.js";
import { type BufferSettings, type Sketch, type Step, withNamed } from "../sketch/sketch.js";
import { remember } from "../storage.js";
import { notice } from "./notice.js";

/** Each tab keeps the id of its sketch under this key, for a reload. */
export const LAST_OPEN = "webcl-wgpu.open";
export const LINK = "link";

export const sketch = signal<Sketch>(BLANK);
/** The id is a key of the library, an example's name, or `LINK`. */
export const sketchId = signal("");
export const isStored = signal(false);
export const entries = signal(library.list());
export const hasUnsaved = signal(false);
/** This counts the sketches that have been opened. */
export const opening = signal(0);
/** This counts the edits that can change a result. */
export const revision = signal(0);

/** The library held this text when this tab last read or wrote the sketch. */
let seen: string | undefined;

export function refreshEntries(): void {
  entries.value = library.list();
  hasUnsaved.value = library.hasUnsaved();
}

function moveTo(id: string): void {
  seen = library.load(id);
  sketchId.value = id;
  isStored.value = seen !== undefined;
  remember("sessionStorage", LAST_OPEN, id);
  if (id !== LINK) forgetLink();
}

/** An address must not name an earlier state than the page shows. */
function forgetLink(): void {
  if (location.hash) history.replaceState(null, "", location.href.split("#")[0]);
}

export function setOpen(id: string, opened: Sketch): void {
  batch(() => {
    moveTo(id);
    sketch.value = opened;
    opening.value++;
    revision.value++;
  });
}

function isChangedElsewhere(): boolean {
  const text = library.load(sketchId.value);
  return text !== undefined && text !== seen;
}

function write(id: string): void {
  library.store(id, toJson(sketch.value));
  moveTo(id);
  refreshEntries();
}

/** The first change to an example or a link makes a sketch of one's own, and so does a clash with another tab. */
export function save(change: (sketch: Sketch) => Sketch): void {
  batch(() => {
    // What was said of the link no longer holds.
    if (location.hash) notice.value = "";
    const before = sketch.value;
    const changed = { ...change(before), saved: Date.now() };
    const clashes = isChangedElsewhere();
    const isNew = clashes || !isStored.value;
    if (isNew && changed.name === before.name) {
      const isExample = EXAMPLES.some(({ name }) => name === before.name);
      changed.name = library.unusedName(isExample ? `${before.name}, edited` : before.name);
    }
    if (clashes)
      notice.value = `Another tab changed “${before.name}”, so this one is saved as “${changed.name}”.`;
    sketch.value = changed;
    write(isNew ? library.newKey() : sketchId.value);
    if (!hasUnsaved.value)
      releaseAttachments(
        before,
        entries.value.map((entry) => entry.sketch),
      );
  });
}

export function edit(change: (sketch: Sketch) => Sketch): void {
  batch(() => {
    save(change);
    revision.value++;
  });
}

/** Makes a change that is not the user's work, such as a choice of view. It never makes a new sketch. */
export function adjust(change: (sketch: Sketch) => Sketch): void {
  const changed = change(sketch.value);
  if (toJson(changed) === toJson(sketch.value)) return;
  batch(() => {
    sketch.value = changed;
    if (isStored.value && library.load(sketchId.value) === seen) write(sketchId.value);
  });
}

export function withBuffer(name: string, changes: Partial<BufferSettings>): (sketch: Sketch) => Sketch {
  return (old) => ({ ...old, buffers: withNamed(old.buffers, name, changes) });
}

export function withStep(index: number, change: (step: Step) => Partial<Step>): (sketch: Sketch) => Sketch {
  return (old) => ({
    ...old,
    steps: old.steps.map((step, at) => (at === index ? { ...step, ...change(step) } : step)),
  });
}
