import type { WebpackPluginInstance } from "webpack";
import type { PluginOptions } from "./options.js";
import { plugin } from "./plugin.js";

export type * from "./options.js";

/** Lets webpack import the kernels of `.cl` files. */
export default function webcl(options?: PluginOptions): WebpackPluginInstance {
  return plugin.webpack(options);
}
