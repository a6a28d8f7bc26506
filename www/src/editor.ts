// The two CodeMirror views: the source, which shows diagnostics, and the WGSL.

import { HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, Prec, StateEffect, StateField, Transaction } from "@codemirror/state";
import { Decoration, drawSelection, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import type { Location } from "webcl-wgpu";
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
    ".cm-linked": { background: tint(20) },
    ".cm-lintRange-hint": { backgroundImage: "none", borderBottom: "2px dotted var(--type)" },
    ".cm-selectionBackground": { background: `${tint(28)} !important` },
    ".cm-tooltip, .cm-panels": {
      border: "1px solid var(--line)",
      background: "var(--page)",
      color: "inherit",
    },
  }),
];

/** Something to say about a stretch of the text. */
export interface Mark extends Location {
  severity: "error" | "warning" | "note" | "hint";
  message: string;
}

const setLit = StateEffect.define<number[]>();
const lit = StateField.define({
  create: () => Decoration.none,
  update(old, { effects, state, docChanged }) {
    const lines = effects.find((effect) => effect.is(setLit))?.value as number[] | undefined;
    if (!lines) return docChanged ? Decoration.none : old;
    const inside = lines.filter((line) => line >= 1 && line <= state.doc.lines);
    return Decoration.set(
      inside.map((line) => Decoration.line({ class: "cm-linked" }).range(state.doc.line(line).from)),
      true,
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  /** Told the line that the pointer or the cursor has come to. */
  onLine?: (line: number) => void;
  readonly #view: EditorView;

  private constructor(parent: Element, label: string, extensions: Extension) {
    const at = (position: number) => this.onLine?.(this.#view.state.doc.lineAt(position).number);
    const own = [
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.domEventHandlers({ mousemove: (event, view) => void at(view.posAtCoords(event, false)) }),
      EditorView.updateListener.of(({ selectionSet, docChanged, state }) => {
        if (selectionSet && !docChanged) queueMicrotask(() => at(state.selection.main.head));
      }),
    ];
    this.#view = new EditorView({ parent, extensions: [extensions, look, lit, own] });
  }

  static forSource(parent: Element, on: { edit(): void; run(): void }): Editor {
    const run = () => {
      on.run();
      return true;
    };
    const isTyped = (change: Transaction) => change.docChanged && !change.annotation(Transaction.remote);
    return new Editor(parent, "OpenCL C source", [
      basicSetup,
      OPENCL_C,
      EditorView.lineWrapping,
      indentUnit.of("    "),
      Prec.high(keymap.of([{ key: "Mod-Enter", run }])),
      EditorView.updateListener.of(
        ({ transactions }) => transactions.some(isTyped) && queueMicrotask(on.edit),
      ),
    ]);
  }

  static forWgsl(parent: Element): Editor {
    return new Editor(parent, "WGSL", [drawSelection(), WGSL, lineNumbers(), EditorState.readOnly.of(true)]);
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  set text(insert: string) {
    const changes = { from: 0, to: this.#view.state.doc.length, insert };
    if (insert !== this.text) this.#view.dispatch({ changes, annotations: Transaction.remote.of(true) });
  }

  /** With `reveals`, the editor scrolls to the first, and the page stays where it is. */
  light(lines: number[], reveals: boolean): void {
    const { state, scrollDOM } = this.#view;
    this.#view.dispatch({ effects: setLit.of(lines) });
    const [first] = lines;
    if (!reveals || !first || first > state.doc.lines) return;
    const top = this.#view.lineBlockAt(state.doc.line(first).from).top - scrollDOM.scrollTop;
    if (top < 0 || top > scrollDOM.clientHeight - 30) scrollDOM.scrollTop += top - scrollDOM.clientHeight / 3;
  }

  mark(marks: Mark[]): void {
    const { state } = this.#view;
    const position = (line: number, column: number) => {
      const { from, to } = state.doc.line(Math.min(Math.max(line, 1), state.doc.lines));
      return Math.min(from + Math.max(column - 1, 0), to);
    };
    const found = marks.map(({ severity, message, line, column, endLine, endColumn }) => ({
      from: position(line, column),
      to: Math.max(position(line, column), position(endLine, endColumn)),
      severity: severity === "note" ? ("info" as const) : severity,
      message,
    }));
    this.#view.dispatch(setDiagnostics(state, found));
  }
}
