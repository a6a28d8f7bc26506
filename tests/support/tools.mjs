// Paths, child processes and the set-up of a fresh clone, for the tests and the scripts.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

export function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** Runs a command on this terminal, and ends this process if it fails. */
export function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: "inherit", ...options });
  if (error?.code === "ENOENT") fail(`${command} is not installed, or not on PATH`);
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

/** Gives what a command prints. */
export function output(command, args) {
  return execFileSync(command, args, { cwd: root, encoding: "utf8", maxBuffer: 1 << 30 });
}

/** Runs npm itself, or with `exec` one of the development dependencies. */
export function npm(...args) {
  run("npm", args, { shell: process.platform === "win32" });
}

export function installPackages() {
  const changed = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changed("node_modules/.package-lock.json") < changed("package-lock.json")) npm("ci", "--include=dev");
}

export function addRustTarget(target) {
  const library = output("rustc", ["--print=target-libdir", `--target=${target}`]).trim();
  if (!existsSync(library)) run("rustup", ["target", "add", target]);
}

/** With this one selection of packages and features, wgpu is built once for all the tests. */
export const WORKSPACE = ["--workspace", "--exclude=webcl-bindgen"];

export function buildWorkspace() {
  run("cargo", ["build", ...WORKSPACE, "--all-targets"]);
}

/** Gives a path in cargo's target folder. */
export function built(...path) {
  const { target_directory } = JSON.parse(output("cargo", ["metadata", "--no-deps", "--format-version=1"]));
  return join(target_directory, ...path);
}

/** Finds the debug build of one of the workspace's programs. */
export function program(name) {
  const path = built("debug", process.platform === "win32" ? `${name}.exe` : name);
  if (!existsSync(path)) fail(`${path} is not built; run \`cargo build --bin ${name}\``);
  return path;
}

/** Lists the file at `path`, or those anywhere under it whose names match. */
export function filesUnder(path, pattern) {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true }).filter((name) => pattern.test(name));
  return names.sort().map((name) => join(path, name));
}
