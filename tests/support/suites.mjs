// Lists of kernels to run in a page. Each entry has a `name`, and `run(page)`, which gives what is wrong.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { transformWithOxc } from "vite";
import { output, program, root } from "./tools.mjs";

// The self-test page's runner serves every host, once its types are stripped.
const runner = join(root, "www/src/selftest/case.ts");
const { code } = await transformWithOxc(readFileSync(runner, "utf8"), runner);
mkdirSync(join(root, "tests/host/built"), { recursive: true });
writeFileSync(join(root, "tests/host/built/case.mjs"), code);

export function readPlans(paths) {
  return JSON.parse(output(program("webcl"), ["test", "--json-plan", ...paths]));
}

/** Gives the headers beside a source file, by their paths. */
export function headersBeside(file) {
  const paths = readdirSync(dirname(file)).map((name) => join(dirname(file), name));
  return Object.fromEntries(
    paths.filter((path) => /\.(h|inc)$/.test(path)).map((path) => [path, readFileSync(path, "utf8")]),
  );
}

/** Lists self-checking kernels in piglit's format. One that cannot run on any device has a `skip` reason. */
export function cases(plans, runner = "runCase") {
  return plans.map((plan) => ({
    name: plan.path,
    skip: plan.skip,
    run: (page) => page.call("cases.mjs", runner, JSON.stringify(plan), headersBeside(plan.sourcePath)),
  }));
}

export function readWorkloads(folder) {
  return JSON.parse(readFileSync(join(folder, "workloads.json"), "utf8"));
}

/** Lists what `webcl-bench export` wrote. The page must have been opened with that folder. */
export function workloads(list) {
  return list.map((workload) => ({
    name: workload.name,
    run: (page) => page.call("workloads.mjs", "runWorkload", workload),
  }));
}
