// The two CodeMirror views: the source, which shows diagnostics, and the WGSL.

import { HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, drawSelection, EditorView, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import type { Location } from "webcl-wgpu";
import { builtins } from "./builtins.js";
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
      color: "var(--text)",
    },
    ".cm-textfield, .cm-button, .cm-foldPlaceholder": {
      border: "1px solid var(--edge)",
      background: "var(--panel) !important",
      color: "var(--text)",
      fontSize: "12px",
    },
    ".cm-panel.cm-search label, .cm-panel.cm-search [name=close]": { color: "var(--text)", fontSize: "12px" },
    ".cm-searchMatch, .cm-selectionMatch": { background: `${tint(18)} !important` },
    ".cm-panel.cm-search [name=close]": { minWidth: "24px" },
    ".cm-searchMatch": { outline: "1px solid var(--accent)" },
    ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent)", color: "var(--page)" },
    ".cm-builtin": { maxWidth: "34em", padding: "4px 8px" },
    ".cm-builtin code": { display: "block", font: "var(--mono)", color: "var(--accent)" },
  }),
];

/** A mark says something about a stretch of the text. */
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
  /** This is told the line that the pointer or the cursor has come to. */
  onLine?: (line: number) => void;
  readonly #view = new EditorView();
  readonly #extensions: Extension;

  private constructor(label: string, extensions: Extension) {
    const at = (position: number) => this.onLine?.(this.#view.state.doc.lineAt(position).number);
    const own = [
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.domEventHandlers({ mousemove: (event, view) => void at(view.posAtCoords(event, false)) }),
      EditorView.updateListener.of(({ selectionSet, docChanged }) => {
        if (selectionSet && !docChanged) queueMicrotask(() => at(this.#view.state.selection.main.head));
      }),
    ];
    this.#extensions = [extensions, look, lit, own];
    this.load("");
  }

  static forSource(onEdit: (text: string) => void): Editor {
    return new Editor("OpenCL C source", [
      basicSetup,
      OPENCL_C,
      builtins,
      EditorView.lineWrapping,
      indentUnit.of("    "),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && onEdit(state.doc.toString())),
    ]);
  }

  static forWgsl(): Editor {
    return new Editor("WGSL", [drawSelection(), WGSL, lineNumbers(), EditorState.readOnly.of(true)]);
  }

  readonly mount = (parent: Element | null): void => parent?.append(this.#view.dom);

  /** The history starts afresh, so that undoing never brings another sketch's text into this one. */
  load(doc: string): void {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
  }

  #rangeOf({ line, column, endLine, endColumn }: Location): { from: number; to: number } {
    const { doc } = this.#view.state;
    const position = (lineNumber: number, columnNumber: number) => {
      const { from, text } = doc.line(Math.min(Math.max(lineNumber, 1), doc.lines));
      // A column counts characters, of which some take two of JavaScript's code units.
      let offset = 0;
      for (let passed = 1; passed < columnNumber && offset < text.length; passed++) {
        offset += (text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;
      }
      return from + offset;
    };
    const from = position(line, column);
    return { from, to: Math.max(from, position(endLine, endColumn)) };
  }

  select(location: Location): void {
    const { from, to } = this.#rangeOf(location);
    this.#view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
    this.#view.focus();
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
    const found = marks.map((mark) => ({
      ...this.#rangeOf(mark),
      severity: mark.severity === "note" ? ("info" as const) : mark.severity,
      message: mark.message,
    }));
    this.#view.dispatch(setDiagnostics(this.#view.state, found));
  }
}
