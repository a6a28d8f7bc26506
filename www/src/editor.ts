// The two CodeMirror views: the source, which shows diagnostics, and the WGSL.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, Prec } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup, minimalSetup } from "codemirror";
import type { Diagnostic } from "webcl-wgpu";
import { OPENCL_C, WGSL } from "./languages.js";

const tint = (percent: number) => `color-mix(in srgb, var(--accent) ${percent}%, transparent)`;

const look = [
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.keyword, tags.meta], color: "var(--keyword)" },
      { tag: tags.typeName, color: "var(--type)" },
      { tag: [tags.literal, tags.atom], color: "var(--literal)" },
      { tag: tags.definition(tags.variableName), color: "var(--accent)" },
      { tag: tags.comment, color: "var(--faint)" },
    ]),
  ),
  EditorView.theme({
    "&": { height: "100%" },
    ".cm-scroller": { font: "var(--mono)" },
    ".cm-cursor": { borderColor: "var(--text)" },
    ".cm-gutters": { border: "none", background: "var(--panel)", color: "var(--faint)" },
    ".cm-activeLine, .cm-activeLineGutter": { background: tint(7) },
    ".cm-selectionBackground": { background: `${tint(28)} !important` },
    ".cm-tooltip, .cm-panels": {
      border: "1px solid var(--line)",
      background: "var(--page)",
      color: "inherit",
    },
  }),
];

export class Editor {
  readonly #view: EditorView;

  private constructor(parent: Element, label: string, extensions: Extension) {
    const labelled = EditorView.contentAttributes.of({ "aria-label": label });
    this.#view = new EditorView({ parent, extensions: [extensions, look, labelled] });
  }

  static forSource(parent: Element, on: { edit(): void; run(): void }): Editor {
    const run = () => {
      on.run();
      return true;
    };
    return new Editor(parent, "OpenCL C source", [
      basicSetup,
      OPENCL_C,
      Prec.high(keymap.of([{ key: "Mod-Enter", run }])),
      EditorView.updateListener.of((update) => update.docChanged && on.edit()),
    ]);
  }

  static forWgsl(parent: Element): Editor {
    return new Editor(parent, "WGSL", [minimalSetup, WGSL, lineNumbers(), EditorState.readOnly.of(true)]);
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  set text(insert: string) {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
  }

  underline(diagnostics: Diagnostic[]): void {
    const { state } = this.#view;
    const position = (line: number, column: number) => {
      const { from, to } = state.doc.line(Math.min(Math.max(line, 1), state.doc.lines));
      return Math.min(from + Math.max(column - 1, 0), to);
    };
    const marks = diagnostics.map(({ severity, message, line, column, endLine, endColumn }) => ({
      from: position(line, column),
      to: position(endLine, endColumn),
      severity: severity === "note" ? ("info" as const) : severity,
      message,
    }));
    this.#view.dispatch(setDiagnostics(state, marks));
  }
}
