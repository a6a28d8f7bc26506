import type { Plugin } from "vite";
import type { PluginOptions } from "./options.js";
import { plugin } from "./plugin.js";

export type * from "./options.js";

/** Lets Vite import the kernels of `.cl` files. */
export default function webcl(options?: PluginOptions): Plugin {
  return plugin.vite(options);
}
