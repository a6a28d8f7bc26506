// Installs the packed package, as a user would.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { root } from "./tools.mjs";

/** Gives what a command prints when it runs in `cwd`. */
export function sh(cwd, command, ...args) {
  return execFileSync(command, args, {
    cwd,
    encoding: "utf8",
    stdio: "pipe",
    shell: process.platform === "win32",
  });
}

/** `folder` must have a package.json. Gives the tarball's path. */
export function installPacked(folder) {
  const name = sh(root, "npm", "pack", "--ignore-scripts", "--silent", `--pack-destination=${folder}`).trim();
  const tarball = join(folder, name);
  sh(folder, "npm", "install", "--prefer-offline", "--no-audit", "--ignore-scripts", tarball);
  return tarball;
}
