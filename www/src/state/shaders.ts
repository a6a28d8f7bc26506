// The WGSL of the kernels that the steps use, with their guards and the links between their lines and the source's.

import { computed, effect, signal } from "@preact/signals";
import type { Access, TranslatedKernel } from "webcl-wgpu";
import { Stopped } from "../remote.js";
import { sketch } from "./document.js";
import { compiler, type Program, program } from "./program.js";
import { setup } from "./setup.js";
import { outcomes } from "./stage.js";

const PAUSE_MS = 100;
/** The page's first result comes before its WGSL, unless it takes this long. */
const FIRST_PAUSE_MS = 3000;

const pause = computed(() => (outcomes.value === 0 ? FIRST_PAUSE_MS : PAUSE_MS));

interface Shaders {
  source: string;
  wgsl: string;
  accesses: Access[];
  /** Each is a line of the source and one of the WGSL. */
  links: [number, number][];
}

type Wanted = [kernel: string, localSize: number[]][];

export const shaders = signal<Shaders>({ source: "", wgsl: "", accesses: [], links: [] });
/** Places in the source hold only until it changes. */
export const currentShaders = computed(() =>
  shaders.value.source === sketch.value.source ? shaders.value : undefined,
);

/** Guards depend on the local size, so each kernel is shown as it is for the one in the form. This is JSON. */
const wanted = computed(() => {
  const sizes = setup.value.plan.steps.map(
    ({ kernel, global, local }) => [kernel, local ?? (global.length > 1 ? [16, 16] : [64])] as const,
  );
  return JSON.stringify([...new Map(sizes)]);
});

type Shader = Pick<TranslatedKernel, "wgsl" | "accesses" | "lines">;

async function translate({ source, options }: Program, [kernel, localSize]: Wanted[number]): Promise<Shader> {
  const absent = (reason = "") => ({
    wgsl: `// There is no WGSL for ${kernel}: ${reason.replaceAll("\n", "\n// ")}\n`,
  });
  try {
    const { kernels, diagnostics } = await compiler.call("translate", source, {
      ...options,
      kernel,
      localSize,
      report: true,
    });
    return kernels[0] ?? absent(diagnostics.find(({ severity }) => severity === "error")?.message);
  } catch (error) {
    if (error instanceof Stopped) throw error;
    return absent((error as Error).message);
  }
}

function join(source: string, list: Shader[]): Shaders {
  let before = 0;
  const links = list.flatMap(({ wgsl, lines = [] }) => {
    const start = before;
    before += wgsl.split("\n").length;
    return lines.map(({ line, wgslLine }): [number, number] => [line, start + wgslLine]);
  });
  return {
    source,
    links,
    wgsl: list.map(({ wgsl }) => wgsl).join("\n"),
    accesses: list.flatMap(({ accesses = [] }) => accesses),
  };
}

effect(() => {
  const compiled = program.value;
  const list: Wanted = JSON.parse(wanted.value);
  let isCurrent = true;
  const timer = setTimeout(async () => {
    const translated = compiled
      ? await Promise.all(list.map((each) => translate(compiled, each))).catch(() => [])
      : [];
    if (isCurrent) shaders.value = join(compiled?.source ?? "", translated);
  }, pause.value);
  return () => {
    isCurrent = false;
    clearTimeout(timer);
  };
});
