// Oversized source of each kind, on the wasm build's stack and memory.

import assert from "node:assert/strict";
import { test } from "node:test";
import { translate } from "webcl-wgpu";

const kernel = (body) => `kernel void k(global int *p, int n) { ${body} }`;
const chain = (count, link) => Array.from({ length: count }, (_, at) => link(at, at + 1)).join("\n");
const nest = (depth, open, core, close) => open.repeat(depth) + core + close.repeat(depth);

const OVERSIZED = {
  "source size": ["source-too-large", "/**/".repeat(5 << 20)],
  "number of tokens": ["too-many-tokens", kernel(";".repeat(15 << 20))],
  parentheses: ["limit", kernel(`n = ${nest(1e5, "(", "n", ")")};`)],
  blocks: ["limit", kernel(nest(1e5, "if (n) {", "", "}"))],
  "macro expansion": ["too-many-tokens", `${chain(60, (a, b) => `#define M${a} M${b} M${b}`)}\nM0`],
  "macro arguments": ["nested-too-deeply", `#define F(x) x\n${nest(1000, "F(", "", ")")}`],
  "include depth": ["nested-too-deeply", '#include "loop.h"'],
  "type size": ["limit", kernel("long16 a[65536][65536];")],
  "private memory": ["private-memory-limit", kernel("int a[1 << 28]; a[n] = 1; *p = a[*p];")],
  "local memory": ["local-memory-limit", kernel("local int a[1 << 28]; a[n] = 1; *p = a[*p];")],
  inlining: [
    "inlining-limit",
    `void f0(global int *p) { p[*p]++; } ${chain(60, (a, b) => `void f${b}(global int *p) { f${a}(p); f${a}(p + 1); }`)} ${kernel("f60(p);")}`,
  ],
  "nested loops": ["nesting-limit", kernel(nest(100, "while (p[n++]) {", "p[0]++;", "}"))],
};

for (const [name, [code, source]] of Object.entries(OVERSIZED)) {
  test(`the limit on ${name} is named, and the module stays usable`, async () => {
    const { diagnostics } = await translate(source, {
      includes: { "loop.h": '#include "loop.h"\n#include "loop.h"' },
    });
    assert.equal(diagnostics.find(({ severity }) => severity === "error")?.code, code);
    assert.equal((await translate(kernel("*p = n;"))).kernels.length, 1);
  });
}

const LARGE = {
  "unrolling stops growing": kernel(
    nest(12, '_Pragma("unroll") for (int i = 0; i < 16; i++) {', "p[n++] += i;", "}"),
  ),
  "nesting just inside the limit compiles": kernel(
    nest(120, "if (p[n++]) {", `n = ${nest(10, "abs(", "n", ")")}; *p = n;`, "}"),
  ),
  "a long chain compiles": kernel(chain(2000, (a) => `if (n == ${a}) p[${a}] = p[n]; else`).concat(";")),
};

for (const [name, source] of Object.entries(LARGE)) {
  test(name, async () => {
    const { kernels, diagnostics } = await translate(source);
    assert.deepEqual(diagnostics, []);
    assert.ok(kernels[0].wgsl.length < 2e6);
  });
}
