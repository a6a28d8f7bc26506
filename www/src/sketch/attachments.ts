// The files that sketches use. They are kept in IndexedDB, so they are still there after a reload.

import { createStore, delMany, get, set } from "idb-keyval";
import type { Sketch } from "./sketch.js";

const database = createStore("webcl-wgpu", "files");
const thisVisit = new Map<string, Blob>();

/** The file can be found at once. The promise rejects if the browser will not keep it beyond this visit. */
export async function attach(key: string, bytes: Blob): Promise<void> {
  thisVisit.set(key, bytes);
  await set(key, bytes, database);
}

export async function findAttachment(key: string): Promise<Blob | undefined> {
  try {
    return thisVisit.get(key) ?? (await get<Blob>(key, database));
  } catch {
    return undefined;
  }
}

/** Deletes the files that a sketch had, unless one of the `others` uses them. */
export async function releaseAttachments(former: Sketch, others: (Sketch | undefined)[]): Promise<void> {
  const keysOf = (sketch?: Sketch) => sketch?.buffers.flatMap(({ file }) => file?.key ?? []) ?? [];
  const used = new Set(others.flatMap(keysOf));
  const unused = keysOf(former).filter((key) => !used.has(key));
  for (const key of unused) thisVisit.delete(key);
  try {
    if (unused.length > 0) await delMany(unused, database);
  } catch {
    // A browser that refuses its database never stored them.
  }
}
