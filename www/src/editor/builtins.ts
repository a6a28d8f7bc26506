// Completion and hover for OpenCL's built-ins. Each line of `builtins.txt` is a signature and what it does, and
// braces in a signature stand for each of their alternatives.

import { type Completion, completeFromList, ifNotIn } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import table from "./builtins.txt?raw";
import { OPENCL_C } from "./languages.js";

function expand(pattern: string): string[] {
  const [group, alternatives = ""] = pattern.match(/\{([^}]*)\}/) ?? [];
  return group ? alternatives.split(",").flatMap((each) => expand(pattern.replace(group, each))) : [pattern];
}

const BUILTINS = new Map<string, { signature: string; summary: string }>();
for (const line of table.trim().split("\n")) {
  const [pattern = "", summary = ""] = line.split(" | ");
  for (const signature of expand(pattern)) {
    BUILTINS.set(signature.match(/(\w+)(\(|$)/)?.[1] ?? "", { signature, summary });
  }
}

const completions = [...BUILTINS].map(([label, { signature, summary }]): Completion => {
  const parameters = signature.match(/\(.*/)?.[0];
  return { label, type: parameters ? "function" : "constant", detail: parameters, info: summary };
});

const hover = hoverTooltip(({ state }, position) => {
  const word = state.wordAt(position);
  const builtin = word && BUILTINS.get(state.sliceDoc(word.from, word.to));
  if (!builtin) return null;
  const dom = Object.assign(document.createElement("div"), { className: "cm-builtin" });
  dom.append(
    Object.assign(document.createElement("code"), { textContent: builtin.signature }),
    builtin.summary,
  );
  return { pos: word.from, end: word.to, above: true, create: () => ({ dom }) };
});

export const builtins: Extension = [
  OPENCL_C.data.of({ autocomplete: ifNotIn(["comment", "string"], completeFromList(completions)) }),
  hover,
];
