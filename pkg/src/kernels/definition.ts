// What the bundler plugin writes into the module of a `.cl` file.

import type { ArgInfo, Layout } from "../types.js";

/** This is all that the full package needs to build the program. Paths are relative to the project. */
export interface ProgramDefinition {
  source: string;
  fileName: string;
  includes: Record<string, string>;
  buildOptions: string;
}

export interface ShaderDefinition {
  wgsl: string;
  layout: Layout;
  /** The kernel cannot tell its groups apart, and the shader serves any global size. */
  ignoresGroups: boolean;
  /** These formats are compiled in. */
  imageFormats?: Record<string, { channelOrder: number; channelType: number }>;
}

export interface KernelDefinition {
  name: string;
  args: ArgInfo[];
  /** A kernel that uses its groups has this local size in a call that gives none, whatever runs it. */
  localSize?: number[];
  /** The plugin's options chose that size, so it holds even where it does not divide the global size. */
  isLocalSizeChosen?: boolean;
  /** This is absent if only the full package can run the kernel. */
  shader?: ShaderDefinition;
}
