// The CPU device in JavaScriptCore, which is Safari's engine, through bun.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { examplesIn, promisedBy } from "../package/examples.mjs";
import { findBun } from "../support/system.mjs";
import { filesUnder, output, root } from "../support/tools.mjs";

const bun = (...args) => output(findBun(), ["--no-install", ...args]);

test("the cases pass in JavaScriptCore", () => {
  const count = filesUnder(join(root, "tests/cases"), /\.cl$/).length;
  const printed = bun("tests/platforms/cases.mjs");
  assert.ok(printed.endsWith(`${count} passed, 0 failed\n`), printed);
});

test("the README's example prints what it says in JavaScriptCore", () => {
  const [example] = examplesIn("README.md");
  assert.equal(bun("--eval", example), promisedBy(example));
});
