// The source and its WGSL: compiles in a worker, marks what it finds, and links the two by lines.

import type { Diagnostic, TranslatedKernel, TranslateOptions, Translation } from "webcl-wgpu";
import type { Compiler } from "./compiler.worker.js";
import { byId, element } from "./dom.js";
import { Editor, type Mark } from "./editor.js";
import { Remote } from "./remote.js";

/** A compilation that is outdated, and has taken this long, is abandoned with its worker. */
const PATIENCE_MS = 1500;
const GUARDS = { remains: "Guarded", launch: "Guarded, unless a launch's sizes prove it safe" };

export class Code {
  readonly source: Editor;
  readonly #wgsl = Editor.forWgsl(byId("wgsl"));
  readonly #compiler = new Remote<Compiler>(
    () => new Worker(new URL("./compiler.worker.ts", import.meta.url), { type: "module" }),
  );
  #started = 0;
  #diagnostics: Diagnostic[] = [];
  #guards: Mark[] = [];
  /** Lines of the source, each with one of the WGSL. */
  #links: [number, number][] = [];

  constructor(on: { edit(): void; run(): void }) {
    this.source = Editor.forSource(byId("source"), on);
    const editors = [this.source, this.#wgsl];
    for (const [side, editor] of editors.entries()) {
      editor.onLine = (line) => {
        const origin = this.#links.find((link) => link[side] === line)?.[0];
        const links = this.#links.filter(([from]) => from === origin);
        for (const [at, each] of editors.entries())
          each.light([...new Set(links.map((link) => link[at] ?? 0))], at !== side);
      };
    }
  }

  translate(source: string, options: TranslateOptions): Promise<Translation> {
    if (this.#compiler.isBusy && performance.now() - this.#started > PATIENCE_MS) this.stop();
    if (!this.#compiler.isBusy) this.#started = performance.now();
    return this.#compiler.call("translate", source, { ...options, report: true });
  }

  stop(): void {
    if (this.#compiler.isBusy) this.#compiler.stop();
  }

  /** With no kernels, the last good WGSL stays. */
  show(kernels: TranslatedKernel[], diagnostics: Diagnostic[]): void {
    const accesses = kernels.flatMap((kernel) => kernel.accesses ?? []);
    this.#diagnostics = diagnostics;
    this.#guards = accesses.flatMap((access) =>
      access.guard === "proved"
        ? []
        : { ...access, severity: "hint", message: `${GUARDS[access.guard]}: ${access.reason}` },
    );
    const count = (guard: string) => accesses.filter((access) => access.guard === guard).length;
    byId("guards").textContent = kernels.length
      ? `Guards: ${count("proved")} proved away, ${count("launch")} settled at launch, ${count("remains")} kept`
      : "";
    let before = 0;
    this.#links = kernels.flatMap(({ wgsl, lines = [] }) => {
      const start = before;
      before += wgsl.split("\n").length;
      return lines.map(({ line, wgslLine }): [number, number] => [line, start + wgslLine]);
    });
    if (kernels.length > 0) this.#wgsl.text = kernels.map(({ wgsl }) => wgsl).join("\n");
    this.showFindings([]);
  }

  showFindings(findings: Diagnostic[]): void {
    const all = [...this.#diagnostics, ...findings];
    this.source.mark([...all, ...this.#guards]);
    byId("diagnostics").replaceChildren(
      ...all.map(({ severity, rendered }) => element("span", { className: severity }, rendered)),
    );
  }
}
