// How long the package takes to translate each .cl file, beside what Tint takes to check the result.

import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { translate } from "webcl-wgpu";
import { openTint } from "../../support/dawn.mjs";
import { headersBeside } from "../../support/suites.mjs";
import { fail, filesUnder } from "../../support/tools.mjs";
import { median, timeInTurn } from "./timing.mjs";

const ROUNDS = 3;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { options: { type: "string" } },
});
const files = positionals.flatMap((path) => filesUnder(path, /\.cl$/));
if (files.length === 0) fail("usage: node tests/bench/node/translate.mjs [--options=OPTIONS] FILE|DIR...");

const tint = await openTint();
await translate("kernel void first(global int *x) { *x = 1; }");
let checks = 0;
const rows = [];
const print = (name, ours, theirs, ratio, first = "") =>
  console.log(`| ${name} | ${first} | ${ours.toFixed(2)} | ${theirs.toFixed(2)} | ${ratio.toFixed(2)} |`);

console.log(
  "| File | webcl, first call, ms | webcl, ms | Tint, ms | ratio |\n| --- | ---: | ---: | ---: | ---: |",
);
for (const fileName of files) {
  const source = readFileSync(fileName);
  const options = { fileName, buildOptions: values.options, includes: headersBeside(fileName) };
  const start = performance.now();
  const { kernels, diagnostics } = await translate(source, options);
  const first = performance.now() - start;
  const error = diagnostics.find(({ severity }) => severity === "error");
  if (error || kernels.length === 0) {
    console.error(`${fileName} is left out: ${error?.message ?? "it has no kernel"}`);
    continue;
  }
  const check = async () => {
    for (const { wgsl } of kernels) {
      // Dawn does not check a text that it has seen before.
      const errors = await tint.errors(`${wgsl}\n// ${checks++}`);
      if (errors) fail(`Tint rejects ${fileName}: ${errors}`);
    }
  };
  const [ours, theirs] = await timeInTurn([() => translate(source, options), check], ROUNDS);
  rows.push([ours, theirs, ours / theirs]);
  print(fileName, ...rows.at(-1), first.toFixed(2));
}
if (rows.length === 0) fail("no file was translated");
print(`**Median of ${rows.length}**`, ...[0, 1, 2].map((column) => median(rows.map((row) => row[column]))));
tint.close();
