// Compares the race check's verdicts with Oclgrind's, on the kernels here and on their repaired versions.
// Each runs as 64 work-items in groups of 16, on the integers 0 to 127.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fail, filesUnder, program, root } from "../support/tools.mjs";

const folder = mkdtempSync(join(tmpdir(), "races-"));
const simulation = join(folder, "launch.sim");
const data = Array.from({ length: 128 }, (_, index) => index);
const webcl = program("webcl");

function findsRace(command, args) {
  const { stderr, status, error } = spawnSync(command, args, { encoding: "utf8", maxBuffer: 1 << 28 });
  const found = /data.race/.test(stderr);
  if (error || (status !== 0 && !found)) fail(`${command} did not run: ${error?.message ?? stderr}`);
  return found;
}

for (const file of filesUnder(join(root, "tests/races"), /\.cl$/)) {
  for (const define of ["-DREPAIRED=0", "-DREPAIRED=1"]) {
    writeFileSync(simulation, `${file}\nk\n64 1 1\n16 1 1\n<size=512 int range=0:1:127>\n`);
    const theirs = findsRace("oclgrind-kernel", ["--data-races", "--build-options", define, simulation]);
    const launch = ["--device=cpu", "--sanitize", "--global=64", "--local=16", `p=${data}`];
    const ours = findsRace(webcl, ["run", file, define, ...launch]);
    console.log(
      `${ours === theirs ? "agree" : "DIFFER"}: ${basename(file)} ${define}: ${theirs ? "a race" : "none"}`,
    );
    if (ours !== theirs) process.exitCode = 1;
  }
}
rmSync(folder, { recursive: true });
