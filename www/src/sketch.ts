// What a link or a draft holds. docs/playground.md describes the format.

/** The form's fields as they were typed, by key. */
export type Settings = Record<string, string>;

export interface Sketch {
  source: string;
  settings: Settings;
}

const VERSION = 1;
const DRAFT = "webcl-wgpu.draft";
const MAX_BYTES = 16 << 20;

function write({ source, settings }: Sketch): string {
  return JSON.stringify({ version: VERSION, source, settings });
}

function read(text: string): Sketch {
  const { version, source, settings } = JSON.parse(text);
  if (version !== VERSION)
    throw new Error(`it has format ${version}, and this playground reads format ${VERSION}`);
  if (![source, ...Object.values(settings)].every((value) => typeof value === "string"))
    throw new Error("it is damaged");
  return { source, settings };
}

export async function toFragment(sketch: Sketch): Promise<string> {
  const packed = new Blob([write(sketch)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const text = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#${text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

export async function fromFragment(fragment: string): Promise<Sketch> {
  let [size, text] = [0, ""];
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_BYTES) controller.error();
      else controller.enqueue(chunk);
    },
  });
  try {
    const bytes = Uint8Array.from(atob(fragment.slice(1).replaceAll("-", "+").replaceAll("_", "/")), (c) =>
      c.charCodeAt(0),
    );
    text = await new Response(
      new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit),
    ).text();
  } catch {
    throw new Error(size > MAX_BYTES ? "it holds over 16 MB" : "it is damaged or cut short");
  }
  return read(text);
}

export function saveDraft(sketch: Sketch): void {
  localStorage.setItem(DRAFT, write(sketch));
}

export function loadDraft(): Sketch | undefined {
  const text = localStorage.getItem(DRAFT);
  return text === null ? undefined : read(text);
}
