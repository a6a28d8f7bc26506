// `.cl` imports from the packed package in a fresh project: the example app, each bundler, and Vite's server.

import assert from "node:assert/strict";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, describe, it } from "node:test";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import * as esbuild from "esbuild";
import { PNG } from "pngjs";
import { rollup } from "rollup";
import * as vite from "vite";
import webpack from "webpack";
import { launchChromium, serve } from "../support/chromium.mjs";
import { installPacked, sh } from "../support/install.mjs";
import { filesUnder, root } from "../support/tools.mjs";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "webcl-modules-")));
const read = (name) => readFileSync(join(folder, name), "utf8");

function write(files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

const example = join(root, "examples/particles");
for (const name of ["index.html", "tsconfig.json", "vite.config.ts", "src"]) {
  cpSync(join(example, name), join(folder, name), { recursive: true });
}
write({ "package.json": '{ "type": "module" }' });
installPacked(folder);
// Rollup has no root but this.
process.chdir(folder);
const locate = createRequire(join(folder, "index.js")).resolve;
const pluginFor = async (bundler, options) =>
  (await import(pathToFileURL(locate(`webcl-wgpu/${bundler}`)))).default(options);
const tsc = (...args) => sh(folder, join(root, "node_modules/.bin/tsc"), ...args);

const browser = await launchChromium();
const server = await serve((path) => readFile(join(folder, path)));
after(async () => {
  await Promise.all([browser.close(), server.close()]);
  process.chdir(root);
  rmSync(folder, { recursive: true });
});

/** Opens a page, which fails its test with any uncaught error. `requests` lists the paths that it asks for. */
async function open(test, url, prologue) {
  const page = await browser.newPage();
  const requests = [];
  const errors = [];
  page.on("request", (request) => requests.push(new URL(request.url()).pathname));
  page.on("pageerror", (error) => errors.push(error.message));
  test.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  if (prologue) await page.addInitScript(prologue);
  await page.goto(url);
  return { page, requests };
}

describe("the particles example", { timeout: 300_000 }, () => {
  it("builds, with the declarations that are committed, and passes tsc", async () => {
    rmSync(join(folder, "src/particles.cl.d.ts"), { force: true });
    await vite.build({ root: folder, logLevel: "error" });
    assert.equal(read("src/particles.cl.d.ts"), readFileSync(join(example, "src/particles.cl.d.ts"), "utf8"));
    assert.equal(tsc(), "");
  });

  it("draws each orbit where Kepler has it, with no copy, from at most 20 kB", async (test) => {
    const [FRAMES, RATE, MASS] = [30, 30, 0.1];
    const { page, requests } = await open(test, `${server.origin}/dist/`, () => {
      globalThis.requestAnimationFrame = (callback) => (globalThis.frame = callback);
      for (const [type, name] of [
        [GPUCommandEncoder, "copyBufferToBuffer"],
        [GPUBuffer, "mapAsync"],
      ]) {
        type.prototype[name] = () => reportError(new Error(`the page called ${name}`));
      }
    });
    await page.waitForFunction(() => globalThis.frame, null, { polling: 50 });
    const picture = await page.evaluate(
      ([frames, rate]) => {
        for (let index = 0; index <= frames; index++) globalThis.frame((1000 * index) / rate);
        return document.querySelector("canvas").toDataURL();
      },
      [FRAMES, RATE],
    );

    const { width, data } = PNG.sync.read(Buffer.from(picture.split(",")[1], "base64"));
    const inside = { all: 0, lit: 0 };
    const outside = { all: 0, lit: 0 };
    for (let pixel = 0; pixel < width * width; pixel++) {
      const x = (((pixel % width) + 0.5) / width) * 2 - 1;
      const y = 1 - ((Math.floor(pixel / width) + 0.5) / width) * 2;
      const radius = Math.hypot(x, y);
      const turned = Math.sqrt(MASS / radius ** 3) * (FRAMES / RATE);
      // The particles start between the radii 0.3 and 0.9, and within 45 degrees of the diagonal.
      const angle = Math.acos(Math.cos(Math.atan2(y, x) - turned - Math.PI / 4));
      const beyond = Math.max(Math.abs(radius - 0.6) - 0.3, (angle - Math.PI / 4) * radius);
      if (Math.abs(beyond) < 0.02) continue;
      const region = beyond < 0 ? inside : outside;
      region.all++;
      if (data[4 * pixel + 1] > 0) region.lit++;
    }
    assert.equal(outside.lit, 0);
    assert.ok(inside.lit > 0.85 * inside.all, `${inside.lit} of ${inside.all} pixels are lit`);

    const files = requests.filter((path) => path !== "/dist/");
    const bytes = files.reduce((sum, path) => sum + gzipSync(readFileSync(join(folder, path))).length, 0);
    test.diagnostic(`the app's scripts, ours included, take ${bytes} bytes gzipped`);
    assert.ok(bytes > 0 && bytes <= 20_000, `${files} take ${bytes} bytes`);
  });

  it("fails tsc with each wrong argument", () => {
    write({
      "src/calls.ts": `import { step } from "./particles.cl";
        import { unpack, zeroed } from "webcl-wgpu/kernels";
        const star = zeroed(step.args.star);
        const particles = unpack(step.args.particles, new ArrayBuffer(16));
        await step({ global: [4], local: 2 }, particles, star, particles[0].velocity[1]);
        step(1, { particles, star, dt: "soon" });
        step(1, { particles, star });
        step(1, { particles, star, dt: 1, extra: 2 });
        step(1, particles, { ...star, position: [1, 2, 3] }, 1);
        step(1, [{ position: [0, 0] }], star, 1);
        step({ particles, star, dt: 1 });`,
    });
    assert.throws(tsc, ({ stdout }) => {
      const lines = [...stdout.matchAll(/^src\/calls.ts\((\d+),/gm)].map(([, line]) => Number(line));
      assert.deepEqual(lines, [6, 7, 8, 9, 10, 11], stdout);
      return true;
    });
  });
});

const SUM = `#include <offset.h>
kernel void sum(global int *out, global const int *in) { *out = *in * FACTOR + OFFSET; }
kernel void delete(global half *then, image2d_t class, sampler_t s, local int *l, long2 v, global void *p) {}
kernel void then(void) {}`;
const PROJECT = {
  "app/sum.cl": SUM,
  "headers/offset.h": "#define OFFSET 2",
  "app/main.js": `import { configure } from "webcl-wgpu/kernels";
    import { sum } from "./sum.cl";
    if (globalThis.WASM) configure({ wasm: globalThis.WASM });
    const out = [0];
    await sum(1, { out, in: [4] });
    document.title = out[0];
    globalThis.aliased = () => sum(1, out, out).then(() => out[0]);`,
  "app/index.html": '<link rel="icon" href="data:,"><script type="module" src="./main.js"></script>',
};
const OPTIONS = { defines: { FACTOR: 10 }, includeDirs: [join(folder, "headers")] };
const titled = (page, title) =>
  page.waitForFunction((title) => document.title === title, title, { polling: 50 });

describe("a .cl import", { timeout: 300_000 }, () => {
  const entry = join(folder, "app/main.js");
  const bundlers = {
    async vite(plugin, outDir) {
      const rolldownOptions = { input: entry, output: { entryFileNames: "main.js" } };
      const build = { outDir, rolldownOptions };
      await vite.build({
        root: folder,
        base: "./",
        configFile: false,
        logLevel: "silent",
        plugins: [plugin],
        build,
      });
    },
    async webpack(plugin, path) {
      const config = { mode: "production", context: folder, entry, output: { path }, performance: false };
      const { compilation } = await promisify(webpack)({ ...config, plugins: [plugin] });
      for (const fault of [...compilation.errors, ...compilation.warnings]) throw fault;
    },
    async rollup(plugin, dir) {
      const packages = { resolveId: (id) => (id.startsWith("webcl-wgpu") ? locate(id) : null) };
      await (await rollup({ input: entry, plugins: [packages, plugin] })).write({ dir });
    },
    async esbuild(plugin, outdir) {
      const output = { outdir, bundle: true, splitting: true, format: "esm" };
      await esbuild.build({
        absWorkingDir: folder,
        entryPoints: [entry],
        plugins: [plugin],
        logLevel: "silent",
        ...output,
      });
    },
  };

  for (const [name, bundle] of Object.entries(bundlers)) {
    it(`runs through ${name}, and loads the compiler only for an aliased call`, async (test) => {
      const output = join(folder, name);
      write(PROJECT);
      await bundle(await pluginFor(name, OPTIONS), output);
      for (const script of filesUnder(output, /\.js$/))
        assert.ok(!readFileSync(script, "utf8").includes(folder), script);
      const wasm = ["rollup", "esbuild"].includes(name)
        ? "/node_modules/webcl-wgpu/pkg/wasm/webcl_bg.wasm"
        : "";
      write({ [`${name}/index.html`]: `<script>WASM = "${wasm}"</script>${PROJECT["app/index.html"]}` });

      const { page, requests } = await open(test, `${server.origin}/${name}/`);
      const hasLoadedCompiler = () => requests.some((path) => path.endsWith(".wasm"));
      await titled(page, "42");
      assert.equal(hasLoadedCompiler(), false);
      assert.equal(await page.evaluate(() => globalThis.aliased()), 422);
      assert.equal(hasLoadedCompiler(), true);

      write({ "headers/offset.h": "\n#error too soon" });
      await assert.rejects(bundle(await pluginFor(name, OPTIONS), output), /too soon.*headers\/offset.h:2:/s);
    });
  }

  it("names a wrong option", async () => {
    write(PROJECT);
    const build = async (options) =>
      bundlers.vite(await pluginFor("vite", { ...OPTIONS, ...options }), join(folder, "wrong"));
    await assert.rejects(build({ define: {} }), /no option "define"/);
    await assert.rejects(build({ buildOptions: "-fast" }), /unknown build option `-fast`/);
    await assert.rejects(
      build({ kernels: { sum: { localArgs: { out: 4 } } } }),
      /no __local argument called `out`/,
    );
  });

  it("has declarations for every kind of name and parameter", () => {
    write({
      "app/use.ts": `import { delete as remove, sum, then_ } from "./sum.cl";
        await then_(1);
        await remove(1, new Uint16Array(1), new ImageData(1, 1), { filter: "linear" }, 4, [1n, 2], new Float32Array(1));
        // @ts-expect-error: the array is of another type
        await sum(1, { out: new Float32Array(1), in: [1] });`,
    });
    assert.equal(
      tsc(
        "--ignoreConfig",
        "--strict",
        "--noEmit",
        "--module",
        "preserve",
        "--target",
        "es2022",
        "app/use.ts",
      ),
      "",
    );
  });

  it("is the same with a BOM and CRLF, and leaves unchanged declarations alone", async () => {
    const build = async (save) => {
      write(Object.fromEntries(Object.entries(PROJECT).map(([name, text]) => [name, save(text)])));
      await bundlers.vite(await pluginFor("vite", OPTIONS), join(folder, "saved"));
      return [read("saved/main.js"), statSync(join(folder, "app/sum.cl.d.ts")).mtimeMs];
    };
    assert.deepEqual(
      await build((text) => `\ufeff${text.replaceAll("\n", "\r\n")}`),
      await build((text) => text),
    );
  });

  it("shows errors in Vite's overlay, and follows edits of the file and its includes", async (test) => {
    write({ ...PROJECT, "headers/offset.h": "\n#error too soon" });
    const plugins = [await pluginFor("vite", OPTIONS)];
    const settings = {
      root: folder,
      configFile: false,
      logLevel: "silent",
      server: { host: "127.0.0.1", port: 0 },
    };
    const development = await (await vite.createServer({ ...settings, plugins })).listen();
    test.after(() => development.close());
    const { page } = await open(test, `${development.resolvedUrls.local[0]}app/`);
    const overlay = page.locator("vite-error-overlay .window");
    // Vite's watcher drops a change that comes within 50 ms of the last.
    const edit = (files) => setTimeout(200).then(() => write(files));

    assert.match(await overlay.innerText(), /too soon.*headers\/offset.h:2:/s);
    await edit({ "headers/offset.h": "#define OFFSET 3" });
    await titled(page, "43");
    await edit({ "app/sum.cl": SUM.replace("+ OFFSET", "+ missing") });
    assert.match(await overlay.innerText(), /missing.*app\/sum.cl:2:80/s);
    await edit({ "app/sum.cl": SUM.replace("+ OFFSET", "- OFFSET") });
    await titled(page, "37");
    await edit({ "headers/offset.h": "#define OFFSET 5" });
    await titled(page, "35");
    assert.equal(await page.evaluate(() => globalThis.aliased()), 345);
  });
});

it("the package holds the manual, with every page and picture that it links to", () => {
  const installed = dirname(locate("webcl-wgpu/package.json"));
  const pages = [join(installed, "README.md")];
  for (const page of pages) {
    for (const [, link] of readFileSync(page, "utf8").matchAll(/(?:\]\(|<img src=")([\w./-]+)[#)"]/g)) {
      const target = join(dirname(page), link);
      // The other pages also point into the repository's source.
      if (page !== pages[0] && !/\.(md|png|svg)$/.test(link)) continue;
      assert.ok(existsSync(target), `${page} links to ${link}`);
      if (link.endsWith(".md") && !pages.includes(target)) pages.push(target);
    }
  }
  assert.ok(pages.includes(join(installed, "docs/modules.md")));
});
