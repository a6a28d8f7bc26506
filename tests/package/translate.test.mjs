// `translate` and `describe`, in a process with no GPU.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { describe, init, translate, WebCLException } from "webcl-wgpu";

const wasm = readFileSync(new URL(import.meta.resolve("webcl-wgpu/webcl.wasm")));
const TWO = `kernel void first(global const float4 *in, local short *tile, ulong n) { tile[n] = in[0].x; }
  __attribute__((reqd_work_group_size(8, 2, 1))) kernel void second(write_only image2d_t out, sampler_t s) {}`;

async function errorsOf(source, options) {
  const { diagnostics } = await translate(source, options);
  return diagnostics.filter(({ severity }) => severity === "error");
}

test("a failed load says so, and can be tried again", async () => {
  await assert.rejects(translate(TWO, { wasm: new Uint8Array(8) }), /could not load/);
  assert.equal((await translate(TWO, { wasm })).kernels.length, 2);
});

test("describes structs, images and the use of ids", async () => {
  const source = `typedef struct { char tag; struct { float3 at; } inner; short list[5]; } Item;
    int row(void) { return get_global_id(DIMENSION); }
    kernel void flat(Item one, global union { int i; float f; } *mixed) { mixed[get_global_id(0)].i = 1; }
    kernel void tiled(write_only image2d_array_t out) { write_imageui(out, (int4)(get_local_id(0), row(), 0, 0), 1); }
    ${TWO}`;
  const { kernels } = await describe(source, { defines: { DIMENSION: 2 } });
  assert.deepEqual(
    kernels.map((kernel) => [kernel.name, kernel.dimensions, kernel.usesGroups, kernel.requiredLocalSize]),
    [
      ["flat", 1, false, null],
      ["tiled", 3, true, null],
      ["first", 1, true, null],
      ["second", 1, false, [8, 2, 1]],
    ],
  );
  const [one, mixed, out] = kernels.flatMap(({ args }) => args);
  assert.deepEqual(one.members, [
    { name: "tag", offset: 0, scalar: "char", count: 1 },
    { name: "inner.at", offset: 16, scalar: "float", count: 3 },
    { name: "list", offset: 32, scalar: "short", count: 5 },
  ]);
  assert.deepEqual(
    [one.size, mixed.members, out.imageType, out.pixelType],
    [48, null, "2d-array", "unsigned"],
  );
  const invalid = await describe(source);
  assert.deepEqual([invalid.kernels, invalid.diagnostics[0].code], [[], "undeclared-name"]);
  await assert.rejects(describe(source, { report: true }), TypeError);
});

test("gives each kernel's name, arguments, WGSL and layout, as plain data", async () => {
  const translation = await translate(TWO);
  assert.deepEqual(translation, JSON.parse(JSON.stringify(translation)));
  const [first, second] = translation.kernels;
  assert.deepEqual([first.name, second.name, translation.diagnostics], ["first", "second", []]);
  assert.deepEqual(
    [...first.args, ...second.args].map((arg) => Object.values(arg).join(" ")),
    [
      "in float4 global none buffer float 4 16 true",
      "tile short local none local short 1 2",
      "n ulong private none value ulong 1 8",
      "out image2d_t private write_only image",
      "s sampler_t private none sampler",
    ],
  );
  assert.match(first.wgsl, new RegExp(`fn ${first.layout.entryPoint}\\(`));
  assert.equal(first.layout.version, 1);
  assert.deepEqual(
    [first.layout.localSize, second.layout.localSize],
    [
      [64, 1, 1],
      [8, 2, 1],
    ],
  );
});

test("takes the kernel, its local size and the size of its __local arguments", async () => {
  const { kernels } = await translate(TWO, {
    kernel: "first",
    localSize: Uint32Array.of(4, 2),
    localArgs: { tile: 100 },
  });
  assert.equal(kernels.length, 1);
  assert.deepEqual(kernels[0].layout.localSize, [4, 2, 1]);
  assert.deepEqual(kernels[0].layout.localArgs, [{ arg: 1, bytes: 100 }]);
});

test("takes macros, build options and included files", async () => {
  const source = '#include "a.h"\n#include <b.h>\nkernel void NAME(global A *a, global B *b, C c) {}';
  const { kernels } = await translate(source, {
    defines: { NAME: "named" },
    buildOptions: "-I lib -D C=char",
    includes: { "./a.h": "#define A int", "lib/b.h": new TextEncoder().encode("#define B float") },
  });
  assert.deepEqual(
    [kernels[0].name, ...kernels[0].args.map((arg) => arg.scalar)],
    ["named", "int", "float", "char"],
  );
  assert.match((await errorsOf('#include "constructor"'))[0].message, /cannot find .*constructor/);
});

test("asks a function for included files, and passes on what it throws", async () => {
  const source = '#include "a.h"\nkernel void k(A a) {}';
  const includes = (path) => (path === "lib/a.h" ? "#define A short" : undefined);
  const { kernels } = await translate(source, { buildOptions: "-I lib", includes });
  assert.equal(kernels[0].args[0].scalar, "short");
  await assert.rejects(translate(source, { includes: () => assert.fail("unreadable") }), /unreadable/);
});

test("lists the printf formats", async () => {
  const source = 'kernel void k(global char *name, float2 v) { printf("%s %s %v2f\\n", "at", name, v); }';
  const [{ layout }] = (await translate(source)).kernels;
  const operands = [
    { kind: "text", text: "at" },
    { kind: "string" },
    { kind: "number", scalar: "float", lanes: 2 },
  ];
  assert.deepEqual(layout.formats, [{ text: "%s %s %v2f\n", operands }]);
});

test("reports every error with its place", async () => {
  const source = "kernel void k(global int *a) {\n  a[0] = one;\n  a[1] =  two;\n}";
  const { kernels, diagnostics } = await translate(source, { fileName: "k.cl" });
  assert.deepEqual(kernels, []);
  assert.deepEqual(
    diagnostics.map(({ severity, file, line, column, endColumn }) => [
      severity,
      file,
      line,
      column,
      endColumn,
    ]),
    [
      ["error", "k.cl", 2, 10, 13],
      ["error", "k.cl", 3, 11, 14],
    ],
  );
  assert.match(diagnostics[0].rendered, /a\[0\] = one;/);
});

test("strict refuses what WebCL 1.0 does", async () => {
  const source = "kernel void k(global int *a) { goto end; end: a[0] = 1; }";
  assert.deepEqual(await errorsOf(source), []);
  assert.match((await errorsOf(source, { strict: true }))[0].message, /goto/);
});

test("a file with a BOM, CRLF and Latin-1 gives what a clean one does", async () => {
  const saved = Buffer.concat([
    Buffer.from("\ufeff"),
    Buffer.from(`// caf\xe9\r\n${TWO.replace("\n", "\r\n")}`, "latin1"),
  ]);
  assert.deepEqual(await translate(saved), await translate(`// cafe\n${TWO}`));
});

test("nesting of any depth is translated or refused, and never overflows the stack", async () => {
  const shapes = [
    (n) => `a[0] = ${"(".repeat(n)}1${")".repeat(n)};`,
    (n) => `a[0] = ${"a[".repeat(n)}1${"]".repeat(n)};`,
    (n) => `a[0] = ${"a[1] + ".repeat(n)}1;`,
    (n) => `a[0] = ${"a[1] ? 2 : ".repeat(n)}1;`,
    (n) => `${"if (a[1]++) {".repeat(n)}${"}".repeat(n)}`,
    (n) => `${"if (a[1]++) a[0]++; else ".repeat(n)};`,
    (n) => `${"while (a[1]--) ".repeat(n)};`,
  ];
  for (const shape of shapes) {
    for (const depth of [30, 250, 2000]) {
      const { kernels, diagnostics } = await translate(`kernel void k(global int *a) { ${shape(depth)} }`);
      const refused = diagnostics.some(({ severity }) => severity === "error");
      assert.equal(kernels.length, refused ? 0 : 1, `${shape(2)} at depth ${depth}`);
    }
  }
});

test("wrong options reject", async () => {
  await assert.rejects(translate(TWO, { localsize: [1] }), {
    name: "TypeError",
    message: /"localsize".*localSize/,
  });
  await assert.rejects(translate(42), TypeError);
  await assert.rejects(translate(TWO, { kernel: "third" }), {
    name: "INVALID_KERNEL_NAME",
    message: /first, second/,
  });
  await assert.rejects(translate(TWO, { buildOptions: "-no-such-option" }), {
    name: "INVALID_BUILD_OPTIONS",
  });
  await assert.rejects(translate(TWO, { localSize: [0] }), { name: "INVALID_WORK_GROUP_SIZE" });
  await assert.rejects(translate(TWO, { localArgs: { in: 4 } }), WebCLException);
  const imageFormats = { out: { channelOrder: 1, channelType: 2 } };
  await assert.rejects(translate(TWO, { imageFormats }), { name: "INVALID_IMAGE_FORMAT_DESCRIPTOR" });
});

test("with no GPU, init takes the CPU device and says why", async (t) => {
  const { mock } = t.mock.method(console, "warn", () => {});
  for (const [options, why] of [
    [{}, /init\(\{ gpu/],
    [{ gpu: { requestAdapter: async () => null } }, /no GPU adapter/],
  ]) {
    const webcl = await init(options);
    assert.match(mock.calls.at(-1).arguments[0], /runs on its CPU device/);
    assert.throws(() => webcl.createContext(webcl.DEVICE_TYPE_GPU), {
      name: "DEVICE_NOT_FOUND",
      message: why,
    });
    assert.equal(webcl.getPlatforms()[0].getDevices()[0].getInfo(webcl.DEVICE_TYPE), webcl.DEVICE_TYPE_CPU);
  }
  assert.equal(globalThis.WorkerGlobalScope, undefined);
});

test("the wasm module is at most 750 kB gzipped", () => {
  const { length } = gzipSync(wasm);
  assert.ok(length <= 750_000, `${length} bytes`);
});
