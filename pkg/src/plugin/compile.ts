// Compiles one `.cl` file, with the files that it includes, into the definitions of its kernels.

import { readFileSync, statSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import type { Checked } from "../../wasm/webcl.js";
import { init } from "../init.js";
import type { KernelDefinition, ProgramDefinition, ShaderDefinition } from "../kernels/definition.js";
import { translateChecked, withProgram } from "../translate.js";
import type { DescribedKernel, Description, Diagnostic } from "../types.js";
import { joinBuildOptions, quoteOption } from "../webcl/source.js";
import type { KernelOptions, PluginOptions } from "./options.js";

/** A kernel that ignores its groups gets these local sizes, by its number of dimensions. */
const FREE_LOCAL_SIZES = [[256], [16, 16], [8, 8, 4]];
/** One that uses them may size its local arrays for a usual group, so it gets smaller ones. */
const USUAL_LOCAL_SIZES = [[64], [8, 8], [4, 4, 4]];

/** Only the full package prints, reports findings, and keeps a program's variables. */
const FULL_CONTENTS = ["printf", "findings", "variables"];

/** @internal */
export interface Compiled {
  program: ProgramDefinition;
  kernels: KernelDefinition[];
  diagnostics: Diagnostic[];
  /** The result depends on these paths, whether or not there is a file at each. */
  dependencies: string[];
}

let extensions: Promise<string[]> | undefined;

/** A shader must see the macros that the full package defines on a GPU, which are the CPU's but for 64-bit atomics. */
async function findExtensions(): Promise<string[]> {
  const webcl = await init({ gpu: null, threads: 1 });
  const listed = webcl.getPlatforms()[0]?.getInfo(webcl.PLATFORM_EXTENSIONS) ?? "";
  return listed.split(" ").filter((name) => name && !name.includes("int64"));
}

/** The bundle must be the same whichever way an editor saves the file. */
function normalize(text: string): string {
  return text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
}

function relativePath(root: string, path: string): string {
  return relative(root, resolve(root, path)).replaceAll(sep, "/") || ".";
}

/** A device or a pipe might never end, so only plain files count. */
function readPlainFile(path: string): string | undefined {
  try {
    if (!statSync(path).isFile()) return undefined;
  } catch {
    return undefined;
  }
  return normalize(readFileSync(path, "utf8"));
}

function localSizeOf(
  { dimensions, usesGroups, requiredLocalSize }: DescribedKernel,
  options: KernelOptions,
): number[] {
  const usualSize = (usesGroups ? USUAL_LOCAL_SIZES : FREE_LOCAL_SIZES)[dimensions - 1] ?? [];
  return Array.from(options.localSize ?? requiredLocalSize ?? usualSize);
}

/** Gives no shader if the kernel has an error, or only the full package can run it. */
function precompile(
  checked: Checked,
  kernel: DescribedKernel,
  options: KernelOptions,
): [ShaderDefinition | undefined, Diagnostic[]] {
  const ignoresGroups = !kernel.usesGroups && !kernel.requiredLocalSize;
  const { kernels, diagnostics } = translateChecked(checked, {
    ...options,
    kernel: kernel.name,
    localSize: localSizeOf(kernel, options),
    uneven: ignoresGroups,
  });
  const [translated] = kernels;
  if (!translated || translated.layout.bindings.some(({ content }) => FULL_CONTENTS.includes(content))) {
    return [undefined, diagnostics];
  }
  const { wgsl, layout } = translated;
  return [{ wgsl, layout, ignoresGroups, imageFormats: options.imageFormats }, diagnostics];
}

function defineKernels(checked: Checked, options: PluginOptions): Pick<Compiled, "kernels" | "diagnostics"> {
  const description: Description = checked.describe();
  const kernelOptions = new Map(Object.entries(options.kernels ?? {}));
  // Each translation repeats the warnings so far.
  const diagnostics = new Map(description.diagnostics.map((found) => [found.rendered, found]));
  const kernels = description.kernels.map((kernel) => {
    const own = kernelOptions.get(kernel.name) ?? {};
    const [shader, reports = []] = own.precompile === false ? [] : precompile(checked, kernel, own);
    for (const found of reports) diagnostics.set(found.rendered, found);
    const args = kernel.args.map(({ members, imageType, pixelType, ...info }) => info);
    const groups = kernel.usesGroups && {
      localSize: localSizeOf(kernel, own),
      isLocalSizeChosen: Boolean(own.localSize),
    };
    return { name: kernel.name, args, ...groups, shader };
  });
  return { kernels, diagnostics: [...diagnostics.values()] };
}

/** @internal */
export async function compileFile(
  root: string,
  path: string,
  text: string,
  options: PluginOptions,
): Promise<Compiled> {
  const folders = (options.includeDirs ?? []).map((folder) => quoteOption("-I", relativePath(root, folder)));
  const buildOptions = [...folders, joinBuildOptions(options)].join(" ").trim();
  const source = normalize(text);
  const fileName = relativePath(root, path);
  const files = new Map<string, string | undefined>();
  const includes = (name: string) => {
    if (!files.has(name)) files.set(name, readPlainFile(resolve(root, name)));
    return files.get(name);
  };
  extensions ??= findExtensions();
  const settings = { fileName, buildOptions, includes, extensions: await extensions };
  const defined = await withProgram(source, settings, (checked) => defineKernels(checked, options));
  const found = [...files].filter((file): file is [string, string] => file[1] !== undefined);
  return {
    program: { source, fileName, includes: Object.fromEntries(found), buildOptions },
    ...defined,
    dependencies: [...files.keys()].map((name) => resolve(root, name)),
  };
}
