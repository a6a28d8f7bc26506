// The user's sketches, each under a key of its own in `localStorage`, so that tabs never write over each other's.

import { recall, uniqueKey } from "../storage.js";
import { fromJson } from "./format.js";
import type { Sketch } from "./sketch.js";

const PREFIX = "webcl-wgpu.sketch.";
const FORMAT_1_DRAFT = "webcl-wgpu.draft";

export interface Entry {
  key: string;
  /** This is absent if the entry cannot be opened. */
  sketch?: Sketch;
}

/** The browser refused to store these, so they last only as long as the page. */
const unsaved = new Map<string, string>();
/** Listing happens at each keystroke, so an entry is parsed again only if its text has changed. */
const parsed = new Map<string, { text: string; entry: Entry }>();

export const newKey = (): string => PREFIX + uniqueKey();
export const hasUnsaved = (): boolean => unsaved.size > 0;

export function load(key: string): string | undefined {
  return unsaved.get(key) ?? recall("localStorage", key);
}

/** Tells whether the browser took it. */
export function store(key: string, text: string): boolean {
  try {
    localStorage.setItem(key, text);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, text);
  }
  return !unsaved.has(key);
}

export function remove(key: string): void {
  unsaved.delete(key);
  if (load(key) !== undefined) localStorage.removeItem(key);
}

function storedKeys(): string[] {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(PREFIX) || key === FORMAT_1_DRAFT);
  } catch {
    return [];
  }
}

function entryAt(key: string): Entry {
  const text = load(key) ?? "";
  const known = parsed.get(key);
  if (known?.text === text) return known.entry;
  const entry: Entry = { key };
  try {
    entry.sketch = fromJson(text);
  } catch {
    // It stays in the list, and opening it says what is wrong.
  }
  parsed.set(key, { text, entry });
  return entry;
}

/** The sketch that was changed last comes first. */
export function list(): Entry[] {
  const entries = [...new Set([...storedKeys(), ...unsaved.keys()])].map(entryAt);
  return entries.sort((first, second) => (second.sketch?.saved ?? 0) - (first.sketch?.saved ?? 0));
}

/** Numbers a name if a sketch has it already. */
export function unusedName(name: string): string {
  const taken = new Set(list().map(({ sketch }) => sketch?.name));
  let candidate = name;
  for (let number = 2; taken.has(candidate); number++) candidate = `${name} ${number}`;
  return candidate;
}
