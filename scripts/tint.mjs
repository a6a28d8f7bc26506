// Asks Tint, Chromium's WGSL compiler, whether it accepts .wgsl files and the translations of .cl files.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { parseArgs } from "node:util";
import { fail, filesUnder, installPackages, program } from "../tests/support/tools.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    webcl: { type: "string" },
    local: { type: "string" },
    define: { type: "string", short: "D", multiple: true, default: [] },
    include: { type: "string", short: "I", multiple: true, default: [] },
  },
});
if (positionals.length === 0) {
  fail(
    "usage: node scripts/tint.mjs [-D NAME[=VALUE]] [-I DIR] [--local X,Y,Z] [--webcl PROGRAM] FILE|DIR...",
  );
}
for (const path of positionals) if (!existsSync(path)) fail(`${path} does not exist`);

/** Gives a file's shaders, and why the compiler gave no more. */
function shadersOf(file) {
  if (file.endsWith(".wgsl")) return { kernels: [{ name: "shader", wgsl: readFileSync(file, "utf8") }] };
  values.webcl ??= program("webcl");
  const buildOptions = readFileSync(file, "utf8")
    .match(/^build_options:(.*)/m)?.[1]
    .trim();
  const flags = [
    ...(buildOptions ? [`--options=${buildOptions}`] : []),
    ...values.define.map((define) => `-D${define}`),
    ...[dirname(file), ...values.include].map((folder) => `-I${folder}`),
    ...(values.local ? ["--local", values.local] : []),
  ];
  const options = { encoding: "utf8", maxBuffer: 1 << 30 };
  const { stdout, stderr, error } = spawnSync(values.webcl, ["translate", "--json", ...flags, file], options);
  if (error) fail(error.message);
  if (!stdout) return { kernels: [], refusal: stderr.trim().split("\n", 2).join(" ") || "webcl crashed" };
  const { kernels, diagnostics } = JSON.parse(stdout);
  return { kernels, refusal: diagnostics.find(({ severity }) => severity === "error")?.message };
}

installPackages();
const tint = await (await import("../tests/support/dawn.mjs")).openTint();
const count = { accepted: 0, rejected: 0, untranslated: 0 };
for (const file of positionals.flatMap((path) => filesUnder(path, /\.(wgsl|cl)$/))) {
  const { kernels, refusal } = shadersOf(file);
  if (refusal) {
    count.untranslated++;
    console.log(`${file}: not translated: ${refusal}`);
  }
  for (const { name, wgsl } of kernels) {
    const errors = await tint.errors(wgsl);
    count[errors ? "rejected" : "accepted"]++;
    if (errors) console.log(`${file}: REJECTED ${name}\n${errors}\n`);
  }
}
tint.close();
console.log(
  `${count.accepted} shaders accepted, ${count.rejected} rejected; ${count.untranslated} files not translated`,
);
process.exitCode = count.rejected > 0 ? 1 : 0;
