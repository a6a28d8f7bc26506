// Turns a sketch into files that give the same result away from the playground.

import { strToU8, type Zippable, zipSync } from "fflate";
import type { Bytes, Moment, Plan } from "../plan/plan.js";
import type { View } from "../sketch/sketch.js";
import { cHost } from "./c.js";
import { inputFile, SOURCE_FILE } from "./host.js";
import { javaScriptHost } from "./javascript.js";
import { standalonePage } from "./page.js";

export type Target = "page" | "javascript" | "c";

export interface Exported {
  title: string;
  plan: Plan;
  moment: Moment;
  shown?: { name: string; view: View };
}

/** `fill` gives the bytes that each buffer starts with. */
export async function makeExport(
  target: Target,
  { fill, ...exported }: Exported & { fill(): Promise<(Bytes | undefined)[]> },
): Promise<{ file: Blob; name: string }> {
  const { title, plan, moment } = exported;
  const stem =
    title
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 60) || "sketch";
  if (target === "page") return { file: await standalonePage(exported), name: `${stem}.html` };

  const archive: Zippable = { [SOURCE_FILE]: strToU8(plan.source) };
  if (target === "c") archive["host.c"] = strToU8(cHost(plan, moment));
  else archive["host.mjs"] = strToU8(javaScriptHost(plan, moment));
  const contents = await fill();
  for (const [index, memory] of plan.memories.entries()) {
    const bytes = contents[index];
    if (bytes) archive[inputFile(plan, memory)] = bytes;
  }
  // Compressing large buffers would hold up the page.
  return { file: new Blob([zipSync(archive, { level: 0 }) as Bytes]), name: `${stem}-${target}.zip` };
}
