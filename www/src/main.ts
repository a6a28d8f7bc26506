// The playground: ties the code, the form and the stage to one sketch.

import type { TranslatedKernel } from "webcl-wgpu";
import wasmUrl from "webcl-wgpu/webcl.wasm?url";
import type { Upload } from "./arrays.js";
import { Code } from "./code.js";
import { chosen, complete, isMemory, lastAxis, type Parameter, parameters } from "./defaults.js";
import { byId } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { readUpload } from "./files.js";
import { makeForm } from "./form.js";
import { makePlan, makeValues, sizes } from "./plan.js";
import { Stopped } from "./remote.js";
import { fromFragment, loadDraft, type Settings, type Sketch, saveDraft, toFragment } from "./sketch.js";
import { Stage } from "./stage.js";

const TYPING_PAUSE_MS = 250;
const DRAFT = "Your draft";
const THEME = "webcl-wgpu.theme";

const [examples, device, shown, view, download] = ["examples", "device", "shown", "view", "download"].map(
  byId,
) as [HTMLSelectElement, HTMLSelectElement, HTMLSelectElement, HTMLSelectElement, HTMLSelectElement];
const [play, stop, sanitize] = [
  byId<HTMLButtonElement>("play"),
  byId<HTMLButtonElement>("stop"),
  byId<HTMLInputElement>("sanitize"),
];
const wasm = fetch(wasmUrl).then(async (response) => WebAssembly.compile(await response.arrayBuffer()));
const uploads = new Map<string, Upload>();

let settings: Settings = {};
/** Of the last source that compiled, and those that the stage runs. */
let [kernels, running]: [TranslatedKernel[], TranslatedKernel[]] = [[], []];
/** Counts changes. A compilation of an earlier state is dropped. */
let revision = 0;
let typing: ReturnType<typeof setTimeout> | undefined;

const takes = (...origins: string[]) =>
  Object.entries(settings).some(([key, value]) => key.endsWith(".from") && origins.includes(value));
const code = new Code({ edit, run });
const stage = new Stage(
  wasm,
  {
    values: (moment) => makeValues(running, settings, moment),
    shown: () => ({ name: settings.shown ?? "", view: settings.view ?? "" }),
    onFindings: (findings) => code.showFindings(findings),
    onError: complain,
  },
  () => takes("mouse") && stage.step(),
);

function complain(error: unknown): void {
  if (error instanceof Stopped) return;
  byId("problem").textContent = (error as Error).message;
  byId("status").textContent = "";
}

function tell(text: string): void {
  byId("notice").textContent = text;
}

function sketch(): Sketch {
  return { source: code.source.text, settings: { ...settings, device: device.value } };
}

/** The user has made it their own. */
function keep(): void {
  try {
    saveDraft(sketch());
    offerDraft();
    examples.value = DRAFT;
    if (location.hash) history.replaceState(null, "", location.href.split("#")[0]);
  } catch (error) {
    tell(`Your draft cannot be saved in this browser: ${(error as Error).message}`);
  }
}

function offerDraft(): void {
  if (examples.options[0]?.value !== DRAFT) examples.prepend(new Option(DRAFT));
}

function showForm(): void {
  const focused = document.activeElement?.closest("#form [name]")?.getAttribute("name");
  byId("form").replaceChildren(...makeForm(kernels, settings, { change, file: upload }));
  if (focused) document.getElementsByName(focused)[0]?.focus();
  shown.replaceChildren(
    ...parameters(chosen(kernels, settings))
      .filter(isMemory)
      .map(({ name }) => new Option(name)),
  );
  [shown.value, view.value, sanitize.checked] = [
    settings.shown ?? "",
    settings.view ?? "",
    Boolean(settings.sanitize),
  ];
  play.disabled = !takes("time", "frame");
}

/** Tells whether the source is valid, and is still what was compiled. */
async function compile(): Promise<boolean> {
  clearTimeout(typing);
  const [own, source] = [++revision, code.source.text];
  const options = { wasm: await wasm, buildOptions: settings.options, extensions: ["cl_khr_fp16"] };
  const all = await code.translate(source, options);
  if (own !== revision) return false;
  if (all.kernels.length === 0) {
    code.show([], all.diagnostics);
    // The build options may be the cause, or the cure.
    if (kernels.length === 0) showForm();
    return false;
  }
  const shape = () => JSON.stringify([settings, kernels.map(({ name, args }) => [name, args])]);
  const isNew =
    kernels.length > 0 && !all.kernels.some(({ name }) => kernels.some((old) => old.name === name));
  const before = shape();
  // A kernel that was only renamed keeps its settings.
  const [old] = kernels;
  const outgrows = ({ name, wgsl }: TranslatedKernel) =>
    kernels.length > 0 &&
    kernels.every((known) => lastAxis(known.wgsl) < lastAxis(wgsl)) &&
    (settings[`${name}.global`]?.match(/\d+/g)?.length ?? 0) <= lastAxis(wgsl);
  const hasGrown = all.kernels.some(outgrows);
  if (isNew && !hasGrown && old && JSON.stringify(old.args) === JSON.stringify(all.kernels[0]?.args)) {
    for (const size of ["global", "local"])
      settings[`${all.kernels[0]?.name}.${size}`] = settings[`${old.name}.${size}`] ?? "";
  } else if (isNew || hasGrown) {
    settings = { options: settings.options ?? "", sanitize: settings.sanitize ?? "" };
  }
  [kernels, settings] = [all.kernels, complete(settings, all.kernels, source)];
  if (shape() !== before) showForm();
  if (shape() !== before && examples.value === DRAFT) keep();

  // Guards depend on the local size, so each kernel is shown as it is for the one in the form.
  const exact = await Promise.all(
    chosen(kernels, settings).map(async (kernel) => {
      const localSize = sizes(settings[`${kernel.name}.local`], "local size");
      const wanted = localSize.length > 0 ? localSize : /_id\.y/.test(kernel.wgsl) ? [16, 16] : undefined;
      const again =
        wanted && (await code.translate(source, { ...options, kernel: kernel.name, localSize: wanted }));
      return again?.kernels[0] ?? kernel;
    }),
  );
  if (own === revision) code.show(exact, all.diagnostics);
  return own === revision;
}

function edit(): void {
  revision++;
  keep();
  clearTimeout(typing);
  typing = setTimeout(() => compile().catch(complain), TYPING_PAUSE_MS);
}

async function run(): Promise<void> {
  byId("problem").textContent = "";
  byId("status").textContent = "Running…";
  stop.disabled = false;
  try {
    const own = revision + 1;
    if (!(await compile())) {
      if (own === revision) throw new Error("There is no kernel to run: see the messages under the source.");
      if (!stage.isPlaying) byId("status").textContent = "";
      return;
    }
    running = chosen(kernels, settings);
    if (play.disabled) stage.isPlaying = false;
    await stage.start(makePlan(code.source.text, running, settings, uploads), device.value === "gpu");
  } catch (error) {
    complain(error);
  }
}

function change(key: string, value: string, { isLive = false, reshapes = false } = {}): void {
  settings = { ...settings, [key]: value };
  if (kernels.length > 0) settings = complete(settings, kernels, code.source.text);
  keep();
  if (reshapes) showForm();
  if (isLive && stage.isReady) stage.step();
  else run();
}

/** The memory that a dropped file is for, unless it lands on another's row. */
function mainInput(): Parameter | undefined {
  const memories = parameters(chosen(kernels, settings)).filter(isMemory);
  return memories.find(({ isWritten }) => !isWritten) ?? memories[0];
}

/** An array's sides in elements of the main input, with the fastest first. */
function extentOf(shape: number[]): number[] {
  const [[last = 1, ...rest], lanes] = [shape.toReversed(), mainInput()?.lanes ?? 1];
  return lanes > 1 && last === lanes && rest.length > 0 ? rest : [Math.ceil(last / lanes), ...rest];
}

async function upload(name: string, file: File): Promise<void> {
  try {
    const content = await readUpload(file, wasm);
    uploads.set(name, content);
    const sides = content.kind === "picture" ? [content.pixels.width, content.pixels.height] : [];
    const extent = content.kind === "numbers" && name === mainInput()?.name ? extentOf(content.shape) : sides;
    for (const kernel of extent.length > 0 ? chosen(kernels, settings) : []) {
      const [global, local] = [`${kernel.name}.global`, `${kernel.name}.local`];
      const group = sizes(settings[local], "local size");
      const { length } = sizes(settings[global], "global size");
      const wanted = length > 1 ? extent : [extent.reduce((all, side) => all * side)];
      if (wanted.length < length || wanted.length > 3) continue;
      settings[global] = wanted.join(", ");
      if (wanted.some((side, axis) => side % (group[axis] ?? 1))) settings[local] = "";
    }
    tell(
      `${name} holds ${file.name}${sides.length > 0 ? `: ${sides.join(" × ")} pixels, read at 8 bits a channel` : ""}.`,
    );
    change(`${name}.fill`, "file", { reshapes: true });
  } catch (error) {
    complain(new Error(`Cannot read ${file.name}: ${(error as Error).message}`));
  }
}

async function open(opened: Sketch): Promise<void> {
  const { device: wanted, ...rest } = opened.settings;
  [code.source.text, settings, kernels, stage.isPlaying] = [opened.source, rest, [], false];
  if (wanted === "cpu" || (wanted === "gpu" && !device.options[0]?.disabled)) device.value = wanted;
  uploads.clear();
  await run();
  stage.isPlaying =
    stage.isReady &&
    !play.disabled &&
    !byId("problem").textContent &&
    !matchMedia("(prefers-reduced-motion)").matches;
}

function draft(): Sketch | undefined {
  try {
    const found = loadDraft();
    if (found) offerDraft();
    return found;
  } catch (error) {
    tell(`Your draft cannot be opened: ${(error as Error).message}.`);
    return undefined;
  }
}

function openChosen(): Promise<void> | undefined {
  const found = examples.value === DRAFT ? draft() : EXAMPLES[examples.value];
  return found && open(found);
}

async function openAddress(): Promise<void> {
  const hasDraft = Boolean(draft());
  const linked =
    location.hash.length > 1 &&
    (await fromFragment(location.hash).catch((error) =>
      tell(`This link cannot be opened: ${error.message}.`),
    ));
  examples.selectedIndex = linked ? -1 : 0;
  if (hasDraft && linked) tell("This came from a link. Editing it replaces your draft.");
  await (linked ? open(linked) : openChosen());
}

examples.append(...Object.keys(EXAMPLES).map((name) => new Option(name)));
examples.onchange = () => {
  tell("");
  openChosen();
};
byId("run").onclick = device.onchange = run;
play.onclick = async () => {
  if (!stage.isReady) await run();
  stage.isPlaying = !stage.isPlaying;
};
stop.onclick = () => {
  revision++;
  code.stop();
  stage.stop();
  [byId("status").textContent, stop.disabled] = ["Stopped", true];
};
sanitize.onchange = () => change("sanitize", sanitize.checked ? "on" : "");
shown.onchange = view.onchange = () => {
  Object.assign(settings, { shown: shown.value, view: view.value });
  if (examples.value === DRAFT) keep();
  stage.show().catch(complain);
};
download.onchange = () => {
  stage.download(download.value).catch(complain);
  download.value = "";
};
byId("share").onclick = async () => {
  history.replaceState(null, "", await toFragment(sketch()));
  const isCopied = await navigator.clipboard?.writeText(location.href).then(
    () => true,
    () => false,
  );
  tell(`The link is in the address bar${isCopied ? ", and on the clipboard" : ""}.`);
};
byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  sessionStorage.setItem(THEME, style.colorScheme);
};
document.ondragover = (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
};
document.ondrop = (event) => {
  const [file, target] = [event.dataTransfer?.files[0], event.target as Element];
  if (!file || target.closest(".cm-editor")) return;
  event.preventDefault();
  const name = target.closest<HTMLElement>("[data-memory]")?.dataset.memory ?? mainInput()?.name;
  if (name) upload(name, file);
};
window.onhashchange = openAddress;

stage.open().then((hasGpu) => {
  if (hasGpu) return;
  Object.assign(device.options[0] ?? {}, { disabled: true, text: "No WebGPU here" });
  device.value = "cpu";
}, complain);
openAddress();
document.documentElement.style.colorScheme = sessionStorage.getItem(THEME) ?? "";
