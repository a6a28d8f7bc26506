// The last run's result, and the view of it that the user has chosen.

import { computed, signal } from "@preact/signals";
import type { Diagnostic } from "webcl-wgpu";
import { columnCount, isInteger32, isStruct } from "../plan/element.js";
import { product } from "../plan/parse.js";
import type { Bytes, Memory, Moment } from "../plan/plan.js";
import type { Setup } from "../plan/setup.js";
import type { Series } from "../run/series.js";
import type { Timing } from "../run/session.js";
import { named, type View } from "../sketch/sketch.js";
import { sketch } from "./document.js";
import { runner } from "./workers.js";

const PAGE_CELLS = 1024;
const MAX_ROW_CELLS = 1024;
/** A flat array of up to this length has a row for each element. */
const SHORT_LENGTH = 32;

export interface Result {
  setup: Setup;
  moment: Moment;
  timing: Timing;
  diagnostics: Diagnostic[];
}

/** A table shows `count` elements from the `first` on, in rows of `columns`. */
export interface Page {
  first: number;
  count: number;
  columns: number;
}

export type Figure =
  | { kind: "picture"; memory: Memory; bitmap: ImageBitmap }
  | { kind: "plot"; memory: Memory; series: Series }
  | { kind: "table"; memory: Memory; page: Page; bytes: Bytes }
  | { kind: "fault"; message: string };

export const result = signal<Result | undefined>(undefined);
export const figure = signal<Figure | undefined>(undefined);
/** This is the setup that the runner's buffers belong to, once they have been launched on. */
export const resultSetup = computed(() => result.value?.setup);

export function viewsOf({ element }: Memory): View[] {
  return ["table", "plot", "picture", ...(isInteger32(element) ? ["packed" as const] : [])];
}

export function shownIn({ buffers, output }: Setup): { memory: Memory; view: View } | undefined {
  const find = (name?: string) => buffers.find(({ memory }) => memory.name === name);
  const buffer = find(sketch.value.shown) ?? find(output);
  if (!buffer) return undefined;
  const { memory, guessedView } = buffer;
  const chosen = named(sketch.value.buffers, memory.name).view;
  return { memory, view: viewsOf(memory).find((view) => view === chosen) ?? guessedView };
}

/** By default a row of the table is a row of the array, or one vector or struct. */
function pageOf({ name, element, shape }: Memory): Page {
  const settings = named(sketch.value.buffers, name);
  const whole = (text = "") => Math.max(Math.floor(Number(text.replace(/[\s,]/g, ""))) || 0, 0);
  const cells = columnCount(element);
  const total = product(shape);
  const flatRow = total <= SHORT_LENGTH ? 1 : Math.min(16 / element.size, 8);
  const row = shape.length > 1 ? (shape.at(-1) ?? 1) : flatRow;
  const wanted = whole(settings.columns) || (cells > 1 || isStruct(element) ? 1 : row);
  const columns = Math.min(wanted, total, Math.ceil(MAX_ROW_CELLS / cells));
  const first = Math.floor(Math.min(whole(settings.first), total - 1) / columns) * columns;
  return { first, columns, count: columns * Math.max(Math.floor(PAGE_CELLS / (columns * cells)), 4) };
}

/** Fetches from the runner what the view needs. A view that cannot be made leaves the others to choose from. */
export async function makeFigure(setup: Setup): Promise<Figure | undefined> {
  const shown = shownIn(setup);
  if (!shown) return undefined;
  const { memory, view } = shown;
  if (view === "plot") return { kind: "plot", memory, series: await runner.call("plot", memory.name) };
  if (view === "table") {
    const page = pageOf(memory);
    return {
      kind: "table",
      memory,
      page,
      bytes: await runner.call("read", memory.name, page.first, page.count),
    };
  }
  try {
    return { kind: "picture", memory, ...(await runner.call("draw", memory.name, view)) };
  } catch (error) {
    if ((error as Error).name !== "RangeError") throw error;
    return { kind: "fault", message: (error as Error).message };
  }
}
