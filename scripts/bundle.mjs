// Bundles one of the package's scripts that must stand alone.

import { build } from "vite";
import { root } from "../tests/support/tools.mjs";

const MODULE = "webcl-wgpu:module";

/** The script may import `bytes` in base64, as MODULE. `options` are Vite's for the build. */
export function bundle(bytes, options) {
  return build({
    root,
    configFile: false,
    logLevel: "warn",
    plugins: [
      {
        name: "module",
        resolveId: (id) => (id === MODULE ? `\0${id}` : null),
        load: (id) => (id === `\0${MODULE}` ? `export default "${bytes.toString("base64")}";` : null),
      },
    ],
    // A classic script has no URL. Only the loader that fetches the module asks for it, and those leave that out.
    define: options.lib && { "import.meta.url": "undefined" },
    build: {
      emptyOutDir: false,
      // Pages may print the names of classes, and may be in any encoding.
      minify: false,
      rolldownOptions: { output: { comments: false } },
      ...options,
    },
  });
}
