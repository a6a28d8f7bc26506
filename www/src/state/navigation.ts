// Opens, makes, deletes and shares sketches.

import { batch } from "@preact/signals";
import { takes } from "../plan/plan.js";
import { releaseAttachments } from "../sketch/attachments.js";
import { BLANK, EXAMPLES } from "../sketch/examples.js";
import { fromJson } from "../sketch/format.js";
import * as library from "../sketch/library.js";
import { fromFragment, toFragment } from "../sketch/link.js";
import type { Sketch } from "../sketch/sketch.js";
import { recall, remember } from "../storage.js";
import { device } from "./device.js";
import {
  entries,
  isStored,
  LAST_OPEN,
  LINK,
  refreshEntries,
  save,
  setOpen,
  sketch,
  sketchId,
} from "./document.js";
import { complain, notice } from "./notice.js";
import { result } from "./result.js";
import { setup } from "./setup.js";
import { canPlay, clearResult, isPlaying, run } from "./stage.js";

/** A tab that is reloaded with its own link goes on with the sketch, which has the files too. */
const LAST_SHARED = "webcl-wgpu.shared";

function open(id: string, { start, ...opened }: Sketch): void {
  batch(() => {
    setOpen(id, opened);
    clearResult();
    isPlaying.value = !start?.isPaused && !matchMedia("(prefers-reduced-motion)").matches;
    run(start ?? { time: 0, mouse: [0.5, 0.5], isPaused: false });
  });
}

/** Opens a sketch of the library, or an example, and tells whether it could. */
export function openById(id: string): boolean {
  const text = library.load(id);
  try {
    const found = text === undefined ? EXAMPLES.find(({ name }) => name === id) : fromJson(text);
    if (found) open(id, found);
    return found !== undefined;
  } catch (error) {
    complain("A saved sketch cannot be opened, and is left as it is")(error);
    return false;
  }
}

/** Opens the first that can be opened of this tab's last sketch, the latest sketch and the first example. */
function openDefault(): void {
  const latest = entries.value.map(({ key }) => key);
  const ids = [recall("sessionStorage", LAST_OPEN) ?? [], latest, EXAMPLES.map(({ name }) => name)].flat();
  ids.some(openById);
}

export async function openAddress(): Promise<void> {
  const fragment = location.hash;
  notice.value = "";
  const isOwn = !sketchId.value && fragment === recall("sessionStorage", LAST_SHARED);
  const linked =
    fragment.length > 1 &&
    !isOwn &&
    (await fromFragment(fragment).catch(complain("This link cannot be opened")));
  if (fragment !== location.hash) return;
  if (linked) open(LINK, linked.format1 ? { ...linked, name: "From a link" } : linked);
  else if (!sketchId.value) openDefault();
}

export function openNew(given: Partial<Sketch> = {}): void {
  batch(() => {
    notice.value = "";
    open(library.newKey(), { ...BLANK, ...given });
    save((made) => made);
  });
}

export function deleteSketch(key: string): void {
  const deleted = entries.value.find((entry) => entry.key === key)?.sketch;
  library.remove(key);
  refreshEntries();
  if (deleted)
    releaseAttachments(
      deleted,
      entries.value.map((entry) => entry.sketch),
    );
  if (isStored.value && key === sketchId.value) openDefault();
}

export async function share(): Promise<void> {
  const { time = 0, frame = 0, mouse = [0.5, 0.5] } = result.value?.moment ?? {};
  const start = { time, mouse, isPaused: canPlay.value && !isPlaying.value };
  const { buffers, plan } = setup.value;
  history.replaceState(null, "", await toFragment({ ...sketch.value, device: device.value, start }));
  if (isStored.value) remember("sessionStorage", LAST_SHARED, location.hash);
  const isCopied = await navigator.clipboard?.writeText(location.href).then(
    () => true,
    () => false,
  );
  const missing = buffers.flatMap(({ fill, settings }) =>
    fill === "file" ? (settings.file?.name ?? []) : [],
  );
  notice.value = [
    `The link is in the address bar${isCopied ? ", and on the clipboard" : ""}.`,
    missing.length > 0 ? `It holds no files, so send ${missing.join(", ")} with it.` : "",
    frame > 0 && takes(plan, "frame") ? "It starts from the first frame." : "",
  ]
    .join(" ")
    .trim();
}
