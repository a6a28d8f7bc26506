// The form for a launch's sizes and arguments, made from the kernels' signatures.

import type { TranslatedKernel } from "webcl-wgpu";
import { isFloat } from "./arrays.js";
import { ALL, chosen, type Parameter, parameters } from "./defaults.js";
import { element } from "./dom.js";
import type { Settings } from "./sketch.js";

export interface FormEvents {
  /** A field that `isLive` needs only another frame. One that `reshapes` changes which fields there are. */
  change(key: string, value: string, kind?: { isLive?: boolean; reshapes?: boolean }): void;
  file(name: string, file: File): void;
}

const FILLS = ["zeros", "ones", "range", "random", "wave", "picture", "file"];
const ORIGINS = ["value", "slider", "time", "frame", "width", "height", "count"];

export function makeForm(all: TranslatedKernel[], settings: Settings, on: FormEvents): HTMLElement[] {
  const text = (key: string, ariaLabel: string, placeholder = "", reshapes = false) => {
    const input = element("input", {
      type: "text",
      name: key,
      value: settings[key] ?? "",
      ariaLabel,
      placeholder,
      title: ariaLabel,
      spellcheck: false,
    });
    input.onchange = () => on.change(key, input.value, { reshapes });
    return input;
  };
  const choice = (key: string, ariaLabel: string, values: string[]) => {
    const options = values.map((value) => new Option(value === ALL ? "all, in order" : value, value));
    const select = element("select", { name: key, ariaLabel }, ...options);
    select.value = settings[key] ?? "";
    select.onchange = () => on.change(key, select.value, { reshapes: true });
    return select;
  };
  const row = (name: string, note: string, ...fields: HTMLElement[]) =>
    element(
      "div",
      { className: "row" },
      element("code", {}, name, " ", element("small", {}, note)),
      ...fields,
    );

  function slider({ name, scalar = "int" }: Parameter): HTMLElement[] {
    const [key, step] = [`${name}.value`, isFloat(scalar) ? "any" : "1"];
    const [min, max] = [settings[`${name}.min`], settings[`${name}.max`]];
    const input = element("input", {
      type: "range",
      name: key,
      ariaLabel: name,
      min,
      max,
      step,
      value: settings[key],
      title: settings[key],
    });
    input.oninput = () => {
      input.title = String(Number(input.valueAsNumber.toPrecision(6)));
      on.change(key, input.title, { isLive: true });
    };
    return [
      text(`${name}.min`, `Least ${name}`, "", true),
      input,
      text(`${name}.max`, `Greatest ${name}`, "", true),
    ];
  }

  function fields(arg: Parameter): HTMLElement[] {
    const { name, kind, lanes } = arg;
    const length = text(`${name}.count`, `Length of ${name}`, "one per item");
    if (kind === "local") return [length];
    if (kind === "struct") return [text(`${name}.value`, `Words of ${name}`, "1, 2.5, …")];
    if (kind === "sampler") {
      const modes = ["clamp to edge", "clamp", "repeat"];
      return [
        choice(`${name}.filter`, `Filter of ${name}`, ["nearest", "linear"]),
        choice(`${name}.addressing`, `Addressing of ${name}`, modes),
      ];
    }
    if (kind === "value") {
      const from = settings[`${name}.from`];
      const rest = from === "slider" ? slider(arg) : from === "value" ? [text(`${name}.value`, name)] : [];
      return [
        choice(`${name}.from`, `Source of ${name}`, lanes === 2 ? [...ORIGINS, "mouse"] : ORIGINS),
        ...rest,
      ];
    }
    const picker = element("input", { type: "file", ariaLabel: `File for ${name}` });
    picker.onchange = () => picker.files?.[0] && on.file(name, picker.files[0]);
    const rest = settings[`${name}.fill`] === "file" ? [picker] : kind === "buffer" ? [length] : [];
    return [choice(`${name}.fill`, `Contents of ${name}`, FILLS), ...rest];
  }

  const kernels = chosen(all, settings);
  const args = parameters(kernels).map((arg) => {
    const made = row(
      arg.name,
      arg.typeName + (arg.kind === "buffer" || arg.kind === "local" ? "*" : ""),
      ...fields(arg),
    );
    if (arg.kind === "buffer" || arg.kind === "image") made.dataset.memory = arg.name;
    return made;
  });
  return [
    ...(all.length > 1
      ? [row("", "kernel", choice("kernel", "Kernel", [...all.map(({ name }) => name), ALL]))]
      : []),
    ...kernels.map(({ name }) =>
      row(
        name,
        "global, local",
        text(`${name}.global`, `Global size of ${name}`),
        text(`${name}.local`, `Local size of ${name}`, "any"),
      ),
    ),
    ...args,
    row("", "build options", text("options", "Build options", "-D N=4")),
  ];
}
