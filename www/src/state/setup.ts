// The open sketch's form and plan, which follow every edit.

import { computed } from "@preact/signals";
import { type Setup, setUp } from "../plan/setup.js";
import { findContents, loadContents } from "./contents.js";
import { device } from "./device.js";
import { revision, sketch } from "./document.js";
import { compile, program } from "./program.js";

export const setup = computed(() =>
  setUp(sketch.value, program.value?.kernels ?? [], device.value, findContents),
);

/** Compiles the source and reads the files, until the sketch has stayed the same for all of that. */
export async function refresh(): Promise<Setup> {
  for (;;) {
    const before = revision.value;
    await compile();
    if ((await loadContents(setup.value.buffers)) && before === revision.value) return setup.value;
  }
}

/** Rejects unless the plan is fit to run. */
export async function readySetup(): Promise<Setup> {
  const ready = await refresh();
  if (ready.form.problems) throw new Error(ready.form.problems);
  return ready;
}
