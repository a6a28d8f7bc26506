import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../support/tools.mjs";

/** The JavaScript blocks of a page of the docs. */
export function examplesIn(page) {
  return [...readFileSync(join(root, page), "utf8").matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);
}

/** What an example's comments say that it prints. */
export function promisedBy(example) {
  return [...example.matchAll(/^console\.log.* \/\/ (.*)$/gm)].map(([, line]) => `${line}\n`).join("");
}
