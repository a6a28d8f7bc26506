// Builds unmodified C hosts with emcc against the packed package, and runs them in Node and in Chromium.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchChromium, serve } from "../support/chromium.mjs";
import { installPacked, sh } from "../support/install.mjs";
import { findOpenCLHeaders } from "../support/system.mjs";
import { root } from "../support/tools.mjs";
import { runPlain, scratch, succeeds } from "./support.mjs";

const OK = "ok\n";
const PRINTED = "before\nkernel 7 1.000000,2.000000 %d\nok\n";
// Threads need shared memory, which a page has only if it is isolated.
const ISOLATED = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
};

writeFileSync(join(scratch, "package.json"), "{}");
installPacked(scratch);
symlinkSync(join(root, "node_modules/webgpu"), join(scratch, "node_modules/webgpu"));
mkdirSync(join(scratch, "include"));
symlinkSync(findOpenCLHeaders(), join(scratch, "include/CL"));

// A page and a worker both run this before the program, and give the outcome as `spawnSync` does.
writeFileSync(
  join(scratch, "watch.js"),
  `const outcome = new Promise((resolve) => {
    const { settings, args } = JSON.parse(new URLSearchParams(location.search).get("options"));
    const seen = { stdout: "", stderr: "" };
    globalThis.Module = {
      webcl: { settings },
      arguments: args,
      print: (line) => (seen.stdout += line + "\\n"),
      printErr: (line) => (seen.stderr += line + "\\n"),
      onExit: (status) => resolve({ ...seen, status }),
    };
    addEventListener("error", ({ message }) => resolve({ ...seen, signal: message }));
    addEventListener("unhandledrejection", ({ reason }) => resolve({ ...seen, signal: reason.stack }));
  });`,
);

const browser = await launchChromium();
const server = await serve((path) => readFile(join(scratch, path)), ISOLATED);
after(() => Promise.all([browser.close(), server.close()]));

const built = new Set();
const answers = {};

function command(...args) {
  answers[args] ??= sh(scratch, "npx", "--offline", "webcl-wgpu", ...args).trim();
  return answers[args];
}

/** Gives the name of the script. `option` is that of `emcc-flags`, and `extra` are more flags for emcc. */
function build(name, option = "", ...extra) {
  const script = `${name}${option}${extra.length || ""}.js`;
  if (!built.has(script)) {
    const flags = command("emcc-flags", ...(option ? [option] : [])).split(" ");
    const source = join(root, "tests/capi/hosts", `${name}.c`);
    sh(scratch, "emcc", source, "-I", "include", ...flags, ...extra, "-o", script);
    built.add(script);
  }
  return script;
}

async function visit(html, options, look) {
  writeFileSync(join(scratch, "index.html"), `<!doctype html><canvas></canvas>${html}`);
  const page = await browser.newPage();
  await page.goto(`${server.origin}/?options=${encodeURIComponent(JSON.stringify(options))}`);
  return page.evaluate(look).finally(() => page.close());
}

const inNode = (script, settings, args = []) => runPlain([process.execPath, script, ...args], settings);

function inPage(script, settings, args, prologue = "") {
  const html = `<script src="watch.js"></script><script>${prologue}</script><script src="${script}"></script>`;
  return visit(html, { settings, args }, "outcome");
}

function inWorker(script, settings) {
  writeFileSync(
    join(scratch, "worker.js"),
    `importScripts("watch.js", "${script}"); outcome.then(postMessage);`,
  );
  return visit("", { settings }, () => {
    const worker = new Worker(`worker.js${location.search}`);
    return new Promise((resolve) => worker.addEventListener("message", ({ data }) => resolve(data)));
  });
}

function check(name, body) {
  test(name, { timeout: 300_000 }, body);
}

for (const device of ["gpu", "cpu"]) {
  const settings = { WEBCL_DEVICE: device };

  for (const [place, run] of Object.entries({ Node: inNode, Chromium: inPage })) {
    const where = `on the ${device} in ${place}`;

    for (const name of ["kernels", "memory", "images", "programs", "errors", "overrun", "growth"]) {
      check(`${name}.c passes ${where}`, async () => succeeds(await run(build(name), settings), OK));
    }

    for (const name of ["events", "threads", "locks"]) {
      check(`${name}.c passes with threads ${where}`, async () => {
        succeeds(await run(build(name, "--threads"), settings), OK);
      });
    }

    check(`main's result is the exit status ${where}`, async () => {
      assert.equal((await run(build("growth"), settings, ["3"])).status, 3);
    });

    check(`a kernel's output comes between the host's lines ${where}`, async () => {
      succeeds(await run(build("printing"), settings), PRINTED);
    });

    check(`a budget stops an endless kernel ${where}`, async () => {
      const { stderr } = succeeds(
        await run(build("endless"), { ...settings, WEBCL_BUDGET: "0.3" }, ["finish"]),
        OK,
      );
      assert.match(stderr, /`k`.*budget/s);
    });

    check(`a callback ends a program with threads ${where}`, async () => {
      succeeds(await run(build("endless", "--threads"), settings, ["callback"]), OK);
    });

    // Node has no way to block on the GPU.
    if (device === "cpu" || run === inPage) {
      check(`constructors and exit handlers wait ${where}`, async () => {
        succeeds(await run(build("late"), settings), OK);
      });
    }

    for (const way of ["return", "callback"]) {
      check(`a program exits while a kernel runs ${where}: ${way}`, async () => {
        succeeds(await run(build("endless"), settings, [way]), OK);
      });
    }
  }

  check(`a worker runs a host on the ${device}`, async () =>
    succeeds(await inWorker(build("memory"), settings), OK),
  );

  for (const option of ["--jspi", "--no-suspend"]) {
    check(`a host that is built with ${option} passes on the ${device} in Chromium`, async () => {
      succeeds(await inPage(build("growth", option), settings), OK);
      assert.equal((await inPage(build("growth", option), settings, ["3"])).status, 3);
    });
  }

  check(`WebGL's objects are shared with the ${device}`, async () => {
    succeeds(await inPage(build("sharing", "", "-sMAX_WEBGL_VERSION=2"), settings), OK);
  });
}

check("both devices share a context", async () => {
  const { stdout } = succeeds(await inPage(build("devices"), {}));
  assert.deepEqual(stdout.trim().split("\n").sort(), ["cpu", "gpu", "ok"]);
});

check("an exit status outlives a suspension when the page starts main itself", async () => {
  const prologue = `Object.assign(Module, { noInitialRun: true, postRun: () => Module.callMain(["3"]) })`;
  const script = build("growth", "", "-sEXPORTED_RUNTIME_METHODS=callMain");
  assert.equal((await inPage(script, {}, [], prologue)).status, 3);
});

check("an export that waits for the CPU device returns its result", () => {
  succeeds(inNode(build("exported"), { WEBCL_DEVICE: "cpu" }), "7\n");
});

check("a constructor that cannot wait for the GPU gets an error, and its cause", () => {
  const { status, stderr } = inNode(build("late"), { WEBCL_DEVICE: "gpu" });
  assert.equal(status, 1);
  assert.match(stderr, /cannot wait for WebGPU.* is -5,/s);
});

check("threads call the driver while the main thread waits for them", () => {
  succeeds(inNode(build("threads", "", "-pthread", "-sPTHREAD_POOL_SIZE=9"), {}), OK);
});

check("the CPU device serves a program that can neither be suspended nor block on the GPU", () => {
  const { stderr } = succeeds(inNode(build("growth", "--no-suspend"), {}), OK);
  assert.match(stderr, /no GPU device: a call could not wait for it/);
});

check("a missing GPU gives CL_DEVICE_NOT_FOUND, and its cause", async () => {
  const prologue = "delete Navigator.prototype.gpu";
  const { status, stderr } = await inPage(build("devices"), { WEBCL_DEVICE: "gpu" }, [], prologue);
  assert.equal(status, 1);
  assert.match(stderr, /no GPU device: WebGPU needs a browser.*clGetDeviceIDs.* is -1,/s);
});

check("a module that does not load gives CL_PLATFORM_NOT_FOUND_KHR, and its cause", () => {
  const script = join(scratch, build("devices"));
  writeFileSync(join(scratch, "damaged.js"), readFileSync(script, "utf8").replace('"H4sI', '"AAAA'));
  const { status, stderr } = inNode("damaged.js", {});
  assert.equal(status, 1);
  assert.match(stderr, /its wasm module did not load.*clGetPlatformIDs.* is -1001,/s);
});

check("CMake's find_package finds the library", () => {
  const settings = [
    `-DCMAKE_PROJECT_INCLUDE=${command("cmake-file")}`,
    `-DOpenCL_INCLUDE_DIR=${scratch}/include`,
  ];
  sh(scratch, "emcmake", "cmake", "-S", join(root, "tests/capi/cmake"), "-B", "cmake", ...settings);
  sh(scratch, "cmake", "--build", "cmake");
  succeeds(inNode("cmake/host.js", { WEBCL_DEVICE: "cpu" }), PRINTED);
});

check("the example draws in a page what it prints natively on another driver", async () => {
  const source = join(root, "www/spots/spots.cpp");
  sh(scratch, "c++", source, "-lOpenCL", "-o", "spots");
  sh(scratch, "em++", source, "-I", "include", ...command("emcc-flags").split(" "), "-o", "spots.js");
  copyFileSync(join(root, "www/spots/index.html"), join(scratch, "spots.html"));
  const expected = succeeds(runPlain(["./spots", "2"])).stdout;
  assert.match(expected, /#/);

  const page = await browser.newPage();
  const lines = [];
  page.on("console", (message) => message.type() === "log" && lines.push(`${message.text()}\n`));
  await page.goto(`${server.origin}/spots.html?frames=2`);
  await page.waitForFunction("runtimeExited", null, { timeout: 0 });
  assert.equal(lines.join(""), expected);
  assert.deepEqual(await page.evaluate("[...context.getImageData(0, 0, 1, 1).data]"), [12, 20, 48, 255]);
});
