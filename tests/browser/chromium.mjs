// Headless Chromium with WebGPU on its software adapter, and a page that loads the package with no bundler.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";
import { findChromium } from "../../scripts/system.mjs";
import { root } from "../../scripts/tools.mjs";

const FLAGS = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  // A software adapter may take longer over one shader than the watchdog allows.
  "--disable-gpu-watchdog",
  "--disable-quic",
];
const TYPES = { ".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm" };
const BLANK = `<!doctype html><link rel="icon" href="data:,">
  <script type="importmap">{ "imports": { "webcl-wgpu": "/pkg/dist/index.js" } }</script>`;

export function launchChromium() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Chromium is not installed; name a browser in CHROMIUM");
  const { VK_ICD_FILENAMES, VK_DRIVER_FILES, ...env } = process.env;
  return chromium.launch({ executablePath, args: FLAGS, env });
}

/** Serves the repository, and the folder `data` under /data. */
async function serve(data) {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname;
    if (path === "/") return response.writeHead(200, { "content-type": "text/html" }).end(BLANK);
    const file = path.startsWith("/data/") ? join(data, path.slice("/data".length)) : join(root, path);
    const body = await readFile(file).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "text/plain" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** `call(module, name, ...args)` runs a function of a module of `tests/host` in the page. */
export async function openPage(data = root) {
  const browser = await launchChromium();
  const server = await serve(data);
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  return {
    page,
    call: (...call) =>
      page.evaluate(
        async ([module, name, ...args]) => (await import(`/tests/host/${module}`))[name](...args),
        call,
      ),
    async close() {
      await browser.close();
      server.close();
    },
  };
}
