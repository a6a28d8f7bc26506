// Files that the user brings, and files that the user takes away.

import { mainInput } from "../plan/kernel.js";
import { MAX_BYTES } from "../plan/setup.js";
import { seenAs } from "../run/picture.js";
import { attach } from "../sketch/attachments.js";
import { uniqueKey } from "../storage.js";
import { files } from "./contents.js";
import { edit, opening, withBuffer } from "./document.js";
import { openNew } from "./navigation.js";
import { complain, notice } from "./notice.js";
import { resultSetup, shownIn } from "./result.js";
import { setup } from "./setup.js";
import { run } from "./stage.js";
import { runner } from "./workers.js";

export const SOURCE_EXTENSIONS = [".cl", ".clc", ".ocl", ".c", ".h"];
export const SAVE_FORMATS = ["npy", "csv", "json", "png", "tiff", "bin"] as const;
const MAX_SOURCE_BYTES = 4 << 20;

function checkSize({ size }: File, most: number): void {
  if (size > most) throw new Error(`it has over ${most >> 20} MB`);
}

/** Unlike `File.text`, this heeds the byte order mark of UTF-16. */
function readText(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}

export async function openSource(file: File): Promise<void> {
  checkSize(file, MAX_SOURCE_BYTES);
  const source = (await readText(file)).replace(/\r\n?/g, "\n");
  if (source.includes("\0")) throw new Error("it is not text");
  openNew({ name: file.name.replace(/\.\w+$/, ""), source });
}

/** The name must not read as anything but a name in an argument of `webcl run`. */
function plainName(name: string): string {
  const plain = name.replace(/[:,#]/g, "_").trim();
  return /\.[a-z]{2}/i.test(plain) ? plain : `${plain}.dat`;
}

export async function giveFile(buffer: string, file: File): Promise<void> {
  checkSize(file, MAX_BYTES);
  const opened = opening.value;
  // A copy stays readable when the file on disk changes.
  const bytes = new Blob([await file.arrayBuffer()], { type: file.type });
  if (opened !== opening.value) return;
  const key = uniqueKey();
  notice.value = "";
  attach(key, bytes).catch(() => {
    notice.value = `This browser will not keep ${file.name}, so choose it again after a reload.`;
  });
  edit(withBuffer(buffer, { fill: "file", file: { name: plainName(file.name), key }, readAs: undefined }));
  run();
}

/** Files that are not dropped on a buffer go to those of their names, or else in order from the main input on. */
function buffersFor(dropped: File[]): (string | undefined)[] {
  const { steps, buffers } = setup.value;
  const names = buffers.map(({ settings }) => settings.name);
  const mains = steps.flatMap((step) => {
    const main = step.kernel && mainInput(step.kernel);
    return (main && step.buffers.get(main.name)?.settings.name) ?? [];
  });
  const inputs = buffers.flatMap(({ parameter, settings }) => (parameter.isWritten ? [] : settings.name));
  const namesakes = dropped.map((file) => inputs.find((name) => name === file.name.replace(/\.\w+$/, "")));
  const free = [...new Set([...mains.slice(0, 1), ...inputs, ...names])].filter(
    (name) => !namesakes.includes(name),
  );
  return namesakes.map((name) => name ?? free.shift());
}

/** A source opens as a new sketch, unless it is dropped on a buffer. */
export function receive(dropped: File[], buffer?: string): void {
  const isSource = (file: File) =>
    SOURCE_EXTENSIONS.some((extension) => file.name.toLowerCase().endsWith(extension));
  const isOnBuffer = buffer !== undefined && dropped.length === 1;
  const sources = isOnBuffer ? [] : dropped.filter(isSource);
  const data = dropped.filter((file) => !sources.includes(file));
  for (const file of sources) openSource(file).catch(complain(`Cannot open ${file.name}`));
  const targets = isOnBuffer ? [buffer] : sources.length > 0 ? [] : buffersFor(data);
  for (const [index, file] of data.entries()) {
    const target = targets[index];
    const giving = target
      ? giveFile(target, file)
      : Promise.reject(new Error("drop it on the buffer that it is for"));
    giving.catch(complain(`Cannot take ${file.name}`));
  }
}

export function download(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Saves the buffer that is shown. A picture has the size that it has on the screen. */
export async function saveResult(format: (typeof SAVE_FORMATS)[number]): Promise<void> {
  const shown = resultSetup.value && shownIn(resultSetup.value);
  if (!shown) return;
  const name = `${shown.memory.name.replace(/[^\p{L}\p{N}_-]/gu, "_")}.${format}`;
  const bytes = await runner.call("read", shown.memory.name);
  const { width, height, depth } = shown.memory.picture;
  const shape = [height, width, ...(depth > 1 ? [depth] : [])];
  const memory =
    format === "png" || format === "tiff" ? { ...seenAs(shown.memory, shown.view), shape } : shown.memory;
  const { file, notes } = await files.call("write", { ...memory, fill: "zeros" }, name, bytes);
  notice.value = notes.join("\n");
  download(file, name);
}
