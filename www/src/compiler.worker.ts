// Compiles away from the page, so that no source can freeze it.

import { type DescribeOptions, type Diagnostic, describe, translate } from "webcl-wgpu";
import type { Kernel } from "./plan/kernel.js";
import { expose } from "./remote.js";

export interface Analysis {
  kernels: Kernel[];
  /** These hold for every device. */
  diagnostics: Diagnostic[];
}

/** The shaders' bindings tell what is written. A kernel that has no shader may write anything. */
async function analyse(source: string, options: DescribeOptions): Promise<Analysis> {
  const { kernels, diagnostics } = await describe(source, options);
  const shaders = kernels.length > 0 ? (await translate(source, options)).kernels : [];
  const bindingsOf = (name: string) => shaders.find((shader) => shader.name === name)?.layout.bindings;
  return {
    diagnostics,
    kernels: kernels.map((kernel) => {
      const bindings = bindingsOf(kernel.name);
      const written = bindings?.flatMap((binding) => ("written" in binding ? binding.written : []));
      return {
        ...kernel,
        args: kernel.args.map((arg, index) => ({ ...arg, isWritten: written?.includes(index) ?? true })),
        keepsState: bindings?.some(({ content }) => content === "variables") ?? true,
      };
    }),
  };
}

const api = { analyse, translate };
export type Compiler = typeof api;
expose(api);
