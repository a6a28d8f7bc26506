// Lets a bundler import `.cl` files. unplugin adapts it to each bundler.

import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { createUnplugin } from "unplugin";
import type { Diagnostic } from "../types.js";
import { checkOptions } from "../webcl/convert.js";
import { compileFile } from "./compile.js";
import { writeDeclarations } from "./declarations.js";
import { writeModule } from "./module.js";
import type { PluginOptions } from "./options.js";

const PACKAGE = "webcl-wgpu";

function checkPluginOptions(options: PluginOptions): void {
  checkOptions(options, ["defines", "buildOptions", "includeDirs", "kernels", "declarations"]);
  for (const kernel of Object.values(options.kernels ?? {})) {
    checkOptions(kernel, ["localSize", "localArgs", "imageFormats", "maxStorageBuffers", "precompile"]);
  }
}

/** Bundlers count columns from 0. A stack would only show the plugin's own frames. */
function toError(root: string, first: Diagnostic, all: Diagnostic[]): Error {
  const file = resolve(root, first.file);
  const error = new Error(all.map(({ rendered }) => rendered.trimEnd()).join("\n\n"));
  const loc = { file, line: first.line, column: first.column - 1 };
  return Object.assign(error, { id: file, loc, stack: "", hideStack: true });
}

/** Bundlers add to an error's message, which a `WebCLException` does not allow. */
function rethrow(cause: Error): never {
  throw new Error(cause.message, { cause });
}

/** An untouched file wakes no watcher. Git may have given the old one other line ends. */
async function writeIfChanged(path: string, text: string): Promise<void> {
  const old = await readFile(path, "utf8").catch(() => undefined);
  if (old?.replaceAll("\r\n", "\n") !== text) await writeFile(path, text);
}

/** @internal */
export const plugin = createUnplugin<PluginOptions | undefined, false>((options = {}) => {
  checkPluginOptions(options);
  let root = process.cwd();
  /** Vite forgets what a module depends on when that fails to compile, and knows nothing of absent files. */
  const dependencies = new Map<string, string[]>();

  return {
    name: PACKAGE,
    transform: {
      filter: { id: /\.cl$/i },
      async handler(text, id) {
        const compiled = await compileFile(root, id, text, options).catch(rethrow);
        dependencies.set(id, [resolve(id), ...compiled.dependencies]);
        for (const path of compiled.dependencies.filter(existsSync)) this.addWatchFile(path);
        const errors = compiled.diagnostics.filter(({ severity }) => severity === "error");
        if (errors[0]) throw toError(root, errors[0], errors);
        for (const { severity, rendered } of compiled.diagnostics) {
          if (severity === "warning") this.warn(rendered.trimEnd());
        }
        if (options.declarations !== false && !/[\\/]node_modules[\\/]/.test(id)) {
          await writeIfChanged(`${id}.d.ts`, writeDeclarations(compiled.kernels));
        }
        return { code: writeModule(compiled), map: { version: 3, sources: [], names: [], mappings: "" } };
      },
    },
    vite: {
      // Prebundling would find the launcher late and reload the page, and would move it away from the wasm module.
      config: () => ({ optimizeDeps: { exclude: [PACKAGE] } }),
      configResolved(config) {
        root = config.root;
      },
      hotUpdate({ file, modules }) {
        const ids = [...dependencies].flatMap(([id, paths]) => (paths.includes(resolve(file)) ? id : []));
        const dependents = ids.flatMap((id) => this.environment.moduleGraph.getModuleById(id) ?? []);
        // Vite sends no update for a module that has never compiled, and the page would keep its error.
        if (dependents.some(({ isSelfAccepting }) => isSelfAccepting === undefined)) {
          this.environment.hot.send({ type: "full-reload" });
        }
        return dependents.length > 0 ? [...new Set([...modules, ...dependents])] : undefined;
      },
    },
    webpack(compiler) {
      root = compiler.context;
    },
    esbuild: {
      config({ absWorkingDir }) {
        root = absWorkingDir ?? root;
      },
    },
  };
});
