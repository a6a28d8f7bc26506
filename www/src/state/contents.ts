// Reads the files and the typed values of the open sketch's buffers.

import { signal } from "@preact/signals";
import type { Contents, Wanted } from "../files/contents.js";
import type { Files } from "../files/files.worker.js";
import type { BoundBuffer } from "../plan/binding.js";
import { elementNamed, firstScalar, isStruct } from "../plan/element.js";
import { Remote, Stopped } from "../remote.js";
import { findAttachment } from "../sketch/attachments.js";

/** Typed values are read as a file of this name. */
const TYPED = "values.csv";

export const files = new Remote<Files>(
  () => new Worker(new URL("../files/files.worker.ts", import.meta.url), { type: "module" }),
);

type Request = { wanted: Wanted; text: string } & ({ values: string } | { name: string; key?: string });

/** The keys are requests as JSON. */
const outcomes = signal(new Map<string, Contents | Error>());
const reading = new Map<string, Promise<Contents | Error>>();

function requestFor({ settings, parameter, element, fill }: BoundBuffer): Request | undefined {
  if (fill !== "file" && fill !== "values") return undefined;
  const { imageType, pixelType } = parameter;
  const isOpaque = !isStruct(element) && !elementNamed(element.name);
  const wanted = { name: settings.name, element, isOpaque, imageType, pixelType };
  if (fill === "values") {
    // Without a type, bytes would take the text itself.
    const isTyped = !isStruct(element) && (!imageType || settings.type);
    const prefix = isTyped ? `${isOpaque ? firstScalar(element) : element.name}:` : "";
    return { wanted, text: prefix + TYPED, values: settings.values ?? "" };
  }
  const { name = "", key } = settings.file ?? {};
  const text = settings.readAs?.trim() || name;
  const takesType = settings.type?.trim() && !elementNamed(text.split(":")[0] ?? "");
  return { wanted, text: takesType ? `${element.name}:${text}` : text, name, key };
}

async function read(request: Request): Promise<Contents> {
  const { wanted, text } = request;
  if ("values" in request) {
    if (!request.values.trim()) throw new Error("type its values");
    const contents = await files.call("read", wanted, text, TYPED, new Blob([request.values]));
    const isList = !wanted.imageType && contents.shape.length === 2 && contents.shape[0] === 1;
    return isList ? { ...contents, shape: contents.shape.slice(1) } : contents;
  }
  if (!request.name) throw new Error("choose a file");
  const file = request.key && (await findAttachment(request.key));
  if (!file) throw new Error(`choose the file ${request.name}, which did not come with the sketch`);
  return files.call("read", wanted, text, request.name, file);
}

function explain(error: Error): Error {
  if (error instanceof Stopped) return error;
  if (error.name === "RuntimeError") return new Error("there is not enough memory to read it");
  return new Error(error.message.replace(`cannot read ${TYPED}: `, ""));
}

export function findContents(buffer: BoundBuffer): Contents | Error | undefined {
  const request = requestFor(buffer);
  return request && outcomes.value.get(JSON.stringify(request));
}

/** Reads what these buffers need, and forgets all else. It tells whether there was nothing new to read. */
export async function loadContents(buffers: BoundBuffer[]): Promise<boolean> {
  const requests = new Map(
    buffers.flatMap((buffer) => requestFor(buffer) ?? []).map((each) => [JSON.stringify(each), each]),
  );
  for (const key of reading.keys()) {
    if (!requests.has(key)) reading.delete(key);
  }
  const wasComplete = [...requests.keys()].every((key) => outcomes.value.has(key));
  const loaded = new Map<string, Contents | Error>();
  for (const [key, request] of requests) {
    const pending = reading.get(key) ?? read(request).catch(explain);
    reading.set(key, pending);
    const outcome = await pending;
    if (outcome instanceof Stopped) {
      reading.delete(key);
      throw outcome;
    }
    loaded.set(key, outcome);
  }
  if (!wasComplete || loaded.size < outcomes.value.size) outcomes.value = loaded;
  return wasComplete;
}
