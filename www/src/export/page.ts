// Writes one HTML file that holds a plan, the package, and the script of `standalone.ts`.

import { WASM_URL } from "../wasm.js";
import { embed } from "./embedding.js";
import type { Exported } from "./export.js";
import template from "./page.html?raw";
// To Vite this is a worker, so it becomes one file that imports nothing.
import scriptUrl from "./standalone.js?worker&url";

async function fetchOwn(url: string): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error("a part of the playground could not be fetched, so reload it");
  return response;
}

export async function standalonePage(exported: Exported): Promise<Blob> {
  const wasm = new Uint8Array(await (await fetchOwn(WASM_URL)).arrayBuffer());
  const script = await (await fetchOwn(scriptUrl)).text();
  const scripts = [
    `<script type="application/json" id="sketch">${embed({ ...exported, wasm })}</script>`,
    `<script type="module">${script.replaceAll("</script", "<\\/script")}</script>`,
  ];
  return new Blob([template.replace("</body>", () => `${scripts.join("\n")}\n</body>`)], {
    type: "text/html",
  });
}
