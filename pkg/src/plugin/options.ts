// The options of the bundler plugin.

import type { TranslateOptions } from "../translate.js";

/** What a kernel's shader is compiled for. A call that needs anything else loads the full package. */
export interface KernelOptions
  extends Pick<TranslateOptions, "localSize" | "localArgs" | "imageFormats" | "maxStorageBuffers"> {
  /** With false, the kernel always runs through the full package, which suspends and slices long launches. */
  precompile?: boolean;
}

export interface PluginOptions extends Pick<TranslateOptions, "defines" | "buildOptions"> {
  /** `#include` looks in these folders after the including file's own. They are relative to the project's root. */
  includeDirs?: string[];
  /** These go by the name of the kernel, in any file. */
  kernels?: Record<string, KernelOptions>;
  /** With false, no `.cl.d.ts` file is written beside each source. */
  declarations?: boolean;
}
