// Compiles WGSL as wgpu does on Metal, but with clang for this machine in the place of Apple's compiler. That is also
// clang, and wgpu leaves its fast math on.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findClang } from "../../support/system.mjs";
import { program } from "../../support/tools.mjs";

const here = fileURLToPath(new URL(".", import.meta.url));
/** As on a Mac's GPU, `fma` is one instruction, and each operation on halves rounds to a half. */
const MACHINE = [...(process.arch === "x64" ? ["-march=x86-64-v3"] : []), "-fexcess-precision=16"];
/** MSL has no doubles, so its literals are floats. */
const LANGUAGE = ["-Xclang", "-cl-single-precision-constant", "-fno-exceptions", `-I${here}`];
const FLAGS = ["-O2", "-ffast-math", "-w", ...MACHINE, ...LANGUAGE];
const VECTORS = {
  thread_position_in_grid: "global_id",
  thread_position_in_threadgroup: "local_id",
  threadgroup_position_in_grid: "group_id",
  threadgroups_per_grid: "group_count",
};

/** C++ has no address spaces, so this overload of naga's would repeat the one for `device` memory. */
const THREADGROUP_OVERLOAD = /^template <typename A>\n[^(]*\(\n +threadgroup A .*?^\}/gms;

const clang = findClang();
const translator = program("webcl-shaders");
const folder = mkdtempSync(join(tmpdir(), "webcl-metal-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const dispatcher = join(folder, "dispatch.o");
execFileSync(clang, ["-O1", "-fno-exceptions", "-c", join(here, "dispatch.cpp"), "-o", dispatcher]);
let count = 0;

/** A parameter's attribute says what it is given, and one with none is a workgroup variable. */
function argumentFor(parameter, position) {
  const [, attribute, slot] = parameter.match(/\[\[(\w+)(?:\((\d+)\))?\]\]/) ?? [];
  if (parameter.includes("_mslBufferSizes")) return "{}";
  if (attribute === "buffer") return `it.buffers[${slot}]`;
  if (attribute === "thread_index_in_threadgroup") return "it.local_index";
  if (attribute in VECTORS) return `{${[0, 1, 2].map((axis) => `it.${VECTORS[attribute]}[${axis}]`)}}`;
  return `it.variables[${position}]`;
}

function toCpp(msl) {
  const [, name, list] = msl.match(/kernel void (\w+)\((.*?)\) \{$/ms);
  const parameters = list.split("\n").filter((line) => line.trim());
  return `${msl.replace(THREADGROUP_OVERLOAD, "").replace(/\[\[.*?\]\]|#include <simd.*/g, "")}
    #include "dispatch.h"
    const unsigned workgroup_size[] = {WORKGROUP_SIZE};
    void invoke(const Invocation &it) { ${name}(${parameters.map(argumentFor).join(", ")}); }`;
}

/** Gives a function that runs so many workgroups on the bindings' bytes, and gives those bytes afterwards. */
export function compile(wgsl) {
  const msl = execFileSync(translator, ["msl"], { input: wgsl, encoding: "utf8", maxBuffer: Infinity });
  const executable = join(folder, `shader${count++}`);
  const files = [dispatcher, "-x", "c++", "-", "-lm", "-o", executable];
  execFileSync(clang, [...FLAGS, ...files], { input: toCpp(msl) });
  return (groups, bindings) => {
    const sizes = bindings.map((bytes) => bytes.length);
    const options = { input: Buffer.concat(bindings), maxBuffer: Infinity };
    const output = execFileSync(executable, [...groups, ...sizes], options);
    let end = 0;
    return sizes.map((size) => {
      end += size;
      return output.subarray(end - size, end);
    });
  };
}
