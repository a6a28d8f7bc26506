import type { Plugin } from "rollup";
import type { PluginOptions } from "./options.js";
import { plugin } from "./plugin.js";

export type * from "./options.js";

/** Lets Rollup import the kernels of `.cl` files. */
export default function webcl(options?: PluginOptions): Plugin {
  return plugin.rollup(options);
}
