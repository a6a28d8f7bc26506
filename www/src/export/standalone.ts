// The script of an exported page, which runs the plan in that page as the playground would.

import { columnsOf, showNumber, viewOf } from "../plan/element.js";
import { product } from "../plan/parse.js";
import { type Bytes, type Memory, takes, timeAfter } from "../plan/plan.js";
import { mouseIn } from "../pointer.js";
import { openDevices } from "../run/devices.js";
import { MAX_PRINTED } from "../run/printed.js";
import { Session } from "../run/session.js";
import { extract } from "./embedding.js";
import type { Exported } from "./export.js";

const MAX_NUMBERS = 1 << 16;

const byId = (id: string) => document.getElementById(id) as HTMLElement;
const canvas = byId("picture") as HTMLCanvasElement;
const { title, plan, moment, shown, wasm } = extract<Exported & { wasm: Bytes }>(byId("sketch").textContent);

/** Each element has a line. */
async function listNumbers(session: Session, { name, element, shape }: Memory): Promise<string> {
  const columns = columnsOf(element);
  const count = Math.min(product(shape), Math.ceil(MAX_NUMBERS / columns.length));
  const view = viewOf(await session.read(name, 0, count));
  const lines = Array.from({ length: count }, (_, index) =>
    columns.map(({ offset, scalar }) => showNumber(view, index * element.size + offset, scalar)).join("\t"),
  );
  return lines.join("\n") + (count < product(shape) ? `\n… of ${product(shape)} elements` : "");
}

async function show(session: Session): Promise<void> {
  if (!shown) return;
  if (shown.view === "table" || shown.view === "plot") {
    byId("numbers").textContent = await listNumbers(session, session.memory(shown.name));
    return;
  }
  const bitmap = await session.draw(shown.name, shown.view);
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height, hidden: false });
  canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
}

function onPrintf(text: string): void {
  byId("printed").textContent = (byId("printed").textContent + text).slice(-MAX_PRINTED);
}

async function main(): Promise<void> {
  const session = new Session(await openDevices({ wasm, budget: plan.budget, onPrintf }), plan);
  const plays = takes(plan, "time", "frame") && !matchMedia("(prefers-reduced-motion)").matches;
  const nextMove = () =>
    new Promise((resolve) => canvas.addEventListener("pointermove", resolve, { once: true }));
  canvas.addEventListener("pointermove", (event) => {
    moment.mouse = mouseIn(canvas, event);
  });
  for (;;) {
    const start = performance.now();
    await session.launch(moment);
    await show(session);
    if (!plays && !takes(plan, "mouse")) return;
    await (plays ? new Promise(requestAnimationFrame) : nextMove());
    moment.frame++;
    if (plays) moment.time = timeAfter(moment, performance.now() - start);
  }
}

document.title = title;
document.querySelector("h1")?.replaceChildren(title);
main().catch((error: Error) => {
  byId("problem").textContent = error.message;
});
