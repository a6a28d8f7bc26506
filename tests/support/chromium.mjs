// Headless Chromium with WebGPU on its software adapter, and a page that loads the package with no bundler.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";
import { findChromium } from "./system.mjs";
import { root } from "./tools.mjs";

const WEBGPU = ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader"];
const FLAGS = [
  "--use-angle=swiftshader",
  // A software adapter may take longer over one shader than the watchdog allows.
  "--disable-gpu-watchdog",
  "--disable-quic",
  // Pages reach the tests' own servers, and nothing else.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--no-proxy-server",
];
const TYPES = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".mp4": "video/mp4",
  ".webm": "video/webm",
};
export const BLANK = `<!doctype html><link rel="icon" href="data:,">
  <script type="importmap">{ "imports": { "webcl-wgpu": "/pkg/dist/index.js" } }</script>`;

export function launchChromium({ webgpu = true } = {}) {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Chromium is not installed; name a browser in CHROMIUM");
  const { VK_ICD_FILENAMES, VK_DRIVER_FILES, ...env } = process.env;
  return chromium.launch({ executablePath, args: [...FLAGS, ...(webgpu ? WEBGPU : [])], env });
}

/**
 * `find(path)` gives what is at a path. Each response has the `common` headers, and a query adds more, as
 * `?access-control-allow-origin=*`.
 */
export async function serve(find, common = {}) {
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    const path = pathname.endsWith("/") ? `${pathname}index.html` : pathname;
    const body = await Promise.resolve(path)
      .then(decodeURI)
      .then(find)
      .catch(() => undefined);
    const added = [...searchParams].filter(([name]) => name.includes("-"));
    const headers = {
      "content-type": TYPES[extname(path)] ?? "text/plain",
      ...common,
      ...Object.fromEntries(added),
    };
    response.writeHead(body === undefined ? 404 : 200, headers).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** Serves what `find` gives, with the polyfill's script tag, after any `prologue`, first in each page. */
export function serveWithPolyfill(find, prologue = "") {
  return serve(async (path) => {
    if (path === "/webcl-polyfill.js") return readFile(join(root, "pkg/dist", path));
    const body = await find(path);
    if (!path.endsWith(".html")) return body;
    const tags = `${prologue}<script src="/webcl-polyfill.js"></script>`;
    const text = Buffer.from(body).toString("latin1");
    const page = text.replace(
      /<head\b/i.test(text) ? /<head\b[^>]*>/i : /(?=<script)/i,
      (head) => head + tags,
    );
    return Buffer.from(page, "latin1");
  });
}

/** `call(module, name, ...args)` runs a function of a module of `tests/host` in the page. `data` is at /data. */
export async function openPage(data = root, options = {}) {
  const browser = await launchChromium(options);
  const server = await serve((path) => {
    if (path === "/index.html") return BLANK;
    return readFile(path.startsWith("/data/") ? join(data, path.slice("/data".length)) : join(root, path));
  });
  const page = await browser.newPage();
  await page.goto(server.origin);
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
