import type { Plugin } from "esbuild";
import type { PluginOptions } from "./options.js";
import { plugin } from "./plugin.js";

export type * from "./options.js";

/** Lets esbuild import the kernels of `.cl` files. */
export default function webcl(options?: PluginOptions): Plugin {
  return plugin.esbuild(options);
}
