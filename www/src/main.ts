// The page: diagnostics and WGSL follow each edit, and the kernel runs when asked to.

import { init, translate } from "webcl-wgpu";
import julia from "../examples/julia.cl?raw";
import mosaic from "../examples/mosaic.cl?raw";
import spheres from "../examples/spheres.cl?raw";
import { Editor } from "./editor.js";
import { LOCAL_SIZE, Painter } from "./painter.js";

const EXAMPLES = { "Julia set": julia, "Ray tracer": spheres, Mosaic: mosaic };
const TYPING_PAUSE_MS = 200;
const PRINTED_CHARACTERS = 4000;

function element<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}
const examples = element<HTMLSelectElement>("examples");
const runButton = element<HTMLButtonElement>("run");
const playButton = element<HTMLButtonElement>("play");
const canvas = element<HTMLCanvasElement>("picture");
const [status, problem, printed] = [element("status"), element("problem"), element("printed")];

let painter: Painter | undefined;
let typing: number | undefined;
let playing = false;
let time = 0;
/** Counts calls of `draw`, so that a loop of frames can tell that a newer one has taken over. */
let drawings = 0;

const wgsl = Editor.forWgsl(element("wgsl"));
const source = Editor.forSource(element("source"), {
  run,
  edit() {
    clearTimeout(typing);
    typing = setTimeout(check, TYPING_PAUSE_MS);
  },
});

/** Shows the source's diagnostics and WGSL. Gives whether it is valid. */
async function check(): Promise<boolean> {
  clearTimeout(typing);
  const { kernels, diagnostics } = await translate(source.text, { localSize: LOCAL_SIZE });
  source.underline(diagnostics);
  element("diagnostics").replaceChildren(
    ...diagnostics.map(({ severity, rendered }) =>
      Object.assign(document.createElement("div"), { className: severity, textContent: rendered }),
    ),
  );
  const valid = diagnostics.every(({ severity }) => severity !== "error");
  if (valid) wgsl.text = kernels.map((kernel) => kernel.wgsl).join("\n");
  return valid;
}

function setPlaying(value: boolean): void {
  playing = value;
  playButton.textContent = playing ? "Pause" : "Play";
}

function report(error: unknown): void {
  setPlaying(false);
  status.textContent = "";
  problem.textContent = error instanceof Error ? error.message : String(error);
}

/** Draws a frame, and more for as long as the animation plays. */
async function draw(): Promise<void> {
  const drawing = ++drawings;
  do {
    const start = performance.now();
    await painter?.paint(time);
    problem.textContent = "";
    status.textContent = `${canvas.width} × ${canvas.height} in ${(performance.now() - start).toFixed(1)} ms`;
    await new Promise(requestAnimationFrame);
    if (playing) time += (performance.now() - start) / 1000;
  } while (playing && drawing === drawings);
}

async function run(): Promise<void> {
  try {
    const valid = await check();
    if (!painter) return;
    if (!valid) throw new Error("The kernel has errors. They are listed under its source.");
    status.textContent = "Running…";
    printed.textContent = "";
    painter.load(source.text);
    playButton.disabled = !painter.animated;
    setPlaying(playing && painter.animated);
    await draw();
  } catch (error) {
    report(error);
  }
}

function onPrintf(text: string): void {
  printed.textContent = (printed.textContent + text).slice(-PRINTED_CHARACTERS);
}

examples.append(...Object.entries(EXAMPLES).map(([name, text]) => new Option(name, text)));
examples.addEventListener("change", () => {
  source.text = examples.value;
  time = 0;
  run();
});
runButton.addEventListener("click", run);
playButton.addEventListener("click", () => {
  setPlaying(!playing);
  if (playing) draw().catch(report);
});

source.text = examples.value;
try {
  painter = new Painter(await init({ onPrintf }), canvas);
  runButton.disabled = false;
} catch (error) {
  report(
    `Kernels can't run here: ${(error as Error).message}.\n\nChecking and translating them still works.`,
  );
}
await run();
