// The packed package, installed in an empty folder, and used in each of the ways that people will.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { promisify } from "node:util";
import { build } from "vite";
import webpack from "webpack";
import { launchChromium, serve } from "../support/chromium.mjs";
import { installPacked, sh } from "../support/install.mjs";
import { root } from "../support/tools.mjs";

const folder = mkdtempSync(join(tmpdir(), "webcl-install-"));
const BODY = `
  const context = webcl.createContext();
  const queue = context.createCommandQueue();
const program = context.createProgram("kernel void k(global int *x) { *x *= 6; }");
  program.build();
  const kernel = program.createKernel("k");
const data = Int32Array.of(7);
  const buffer = context.createBuffer(webcl.MEM_READ_WRITE, 4, data);
  kernel.setArg(0, buffer);
  queue.enqueueNDRangeKernel(kernel, 1, null, [1]);
  await queue.enqueueReadBuffer(buffer, false, 0, 4, data);
  console.log("answer " + data[0]);`;
const MAIN = `import { init } from "webcl-wgpu"; const webcl = await init(); ${BODY}`;
const files = {
  "package.json": '{ "type": "module" }',
  "main.js": MAIN,
  "main.ts": `${MAIN}
    let flags = webcl.MEM_READ_ONLY;
    flags = webcl.MEM_READ_WRITE;
    const waits = [queue.enqueueMarker(null)] as const;
    await queue.enqueueNDRangeKernel(kernel, 1, undefined, [1], null, waits).catch(() => {});
    const size: number = buffer.getInfo(webcl.MEM_SIZE) + context.createImage(flags, { width: 1, height: 1 }).getInfo().rowPitch;
    // @ts-expect-error: the answer to a query that is not a constant is unknown
    buffer.getInfo(size).toFixed();
    // @ts-expect-error: no picture
    context.createBuffer(flags, {});`,
  "old.ts": `import "webcl-wgpu/polyfill"; ${BODY}`,
  "index.html": '<script type="module" src="./main.js"></script>',
  "old.html": '<script type="module" src="./old.ts"></script>',
  "plain.html": `<script type="importmap">{ "imports": { "webcl-wgpu": "./node_modules/webcl-wgpu/pkg/dist/index.js" } }</script>
    <script type="module" src="./main.js"></script>`,
  "webpack.html": '<script src="./webpack/main.js"></script>',
};
for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
const tarball = installPacked(folder);

const browser = await launchChromium();
const server = await serve((path) => readFile(join(folder, path)));

async function answers(path) {
  const page = await browser.newPage();
  const said = new Promise((resolve, reject) => {
    page.on("console", (message) => message.text().startsWith("answer") && resolve(message.text()));
    page.on("pageerror", reject);
  });
  await page.goto(`${server.origin}/${path}`);
  assert.equal(await said, "answer 42");
  await page.close();
}

describe("the installed package", { timeout: 300_000 }, () => {
  after(async () => {
    await Promise.all([browser.close(), server.close()]);
    rmSync(folder, { recursive: true });
  });

  it("runs in Node", () => assert.equal(sh(folder, "node", "main.js"), "answer 42\n"));

  it("runs in a page with no bundler", () => answers("plain.html"));

  it("runs through Vite, and so does the polyfill", async () => {
    const input = ["index.html", "old.html"].map((name) => join(folder, name));
    await build({ root: folder, base: "./", logLevel: "error", build: { rolldownOptions: { input } } });
    await answers("dist/index.html");
    await answers("dist/old.html");
  });

  it("runs through webpack", async () => {
    const output = { path: join(folder, "webpack") };
    const stats = await promisify(webpack)({
      mode: "production",
      context: folder,
      entry: "./main.js",
      output,
      performance: false,
    });
    assert.deepEqual([...stats.compilation.errors, ...stats.compilation.warnings], []);
    await answers("webpack.html");
  });

  it("has types that a strict program accepts, and passes publint and attw", () => {
    const tool = (name, ...args) => sh(folder, join(root, "node_modules/.bin", name), ...args);
    const hosts = [
      ["old.ts"],
      ["--lib", "es2022,webworker"],
      ["--lib", "es2022", "--types", "node", "--typeRoots", join(root, "node_modules/@types")],
    ];
    for (const host of hosts)
      assert.equal(
        tool("tsc", "--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "main.ts", ...host),
        "",
      );
    assert.match(tool("publint", "run", "--strict", tarball), /All good/);
    assert.match(
      tool("attw", "--profile", "esm-only", "--exclude-entrypoints", "webcl.wasm", "--", tarball),
      /🟢/,
    );
  });
});
