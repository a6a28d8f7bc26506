#!/usr/bin/env node
// The package's command, which tells a build where the Emscripten library is.

import { relative } from "node:path";
import { fileURLToPath } from "node:url";

const USAGE = `usage: webcl-wgpu emcc-flags [--jspi | --threads | --no-suspend]
       webcl-wgpu cmake-file

emcc-flags prints the flags with which emcc links a program to OpenCL. A call that waits suspends the program:
  (by default)   with Asyncify, which works everywhere
  --jspi         with JavaScript Promise Integration, which makes the program smaller and faster
  --threads      by running main on a thread of its own, for a program that uses pthreads
  --no-suspend   not at all: it blocks, and the GPU is used only where WebGPU can do that

cmake-file prints the value of CMAKE_PROJECT_INCLUDE with which find_package(OpenCL) finds the library.`;

const WAYS_TO_WAIT = new Map([
  [undefined, ["-sASYNCIFY", "-sASYNCIFY_STACK_SIZE=1MB"]],
  ["--jspi", ["-sJSPI"]],
  ["--threads", ["-pthread", "-sPROXY_TO_PTHREAD", "-Wno-pthreads-mem-growth"]],
  ["--no-suspend", []],
]);

/** A native program expects a large stack, a heap that grows, and an exit that flushes its streams. */
const AS_NATIVE = ["-sSTACK_SIZE=8MB", "-sALLOW_MEMORY_GROWTH", "-sEXIT_RUNTIME"];

/** A shell splits `$(...)` at spaces, which the way from the current folder is less likely to have. */
function pathOf(name: string): string {
  const path = fileURLToPath(new URL(name, import.meta.url));
  return /\s/.test(path) ? relative(".", path) : path;
}

const [command, option, ...excess] = process.argv.slice(2);
const waiting = WAYS_TO_WAIT.get(option);
if (command === "emcc-flags" && waiting && excess.length === 0) {
  const library = [`--js-library=${pathOf("library.js")}`, `--extern-pre-js=${pathOf("driver.js")}`];
  console.log([...library, "-sWASM_BIGINT", "-sALLOW_TABLE_GROWTH", ...AS_NATIVE, ...waiting].join(" "));
} else if (command === "cmake-file" && option === undefined) {
  console.log(fileURLToPath(new URL("opencl.cmake", import.meta.url)));
} else if (command === "--help") {
  console.log(USAGE);
} else {
  console.error(USAGE);
  process.exitCode = 2;
}
