import type { Diagnostic, Finding } from "webcl-wgpu";

/**
 * Diagnostics or findings with the same key say the same of one place, and are shown once. The read and the write of
 * one statement are one finding.
 */
export function placeOf(item: Diagnostic | Finding): string {
  const { code, file, line, column, endLine, endColumn } = item;
  const start = code === "data-race" ? 0 : column;
  const within = "object" in item ? [start, item.object] : [column, endLine, endColumn];
  return [code, file, line, ...within].join(" ");
}

export function oncePerPlace<Item extends Diagnostic>(items: Item[]): Item[] {
  const first = new Map<string, Item>();
  for (const item of items) {
    if (!first.has(placeOf(item))) first.set(placeOf(item), item);
  }
  return [...first.values()];
}
