// Runs a workload that `webcl-bench export` wrote, and compares with the native OpenCL driver's results.

import { ARRAYS } from "./built/case.mjs";
import { faultsOf, rawValue } from "./session.mjs";

async function load(file) {
  const response = await fetch(`/data/${file}`);
  if (!response.ok) throw new Error(`${file} is missing`);
  return response.arrayBuffer();
}

/** Gives what is wrong. */
export function runWorkload({ source, options, includes, tolerance, memories, launches }) {
  return faultsOf(async (session) => {
    const program = session.context.createProgram(source, { includes });
    program.build(null, options);
    const objects = [];
    for (const { input, size, image } of memories) {
      objects.push(session.upload(new Uint8Array(input ? await load(input) : size), image));
    }

    for (const { kernel: name, global, local, args } of launches) {
      const kernel = program.createKernel(name);
      for (const [index, arg] of args.entries()) {
        kernel.setArg(index, objects[arg.memory] ?? arg.local ?? rawValue(arg.value));
      }
      session.queue.enqueueNDRangeKernel(kernel, global.length, null, global, local);
    }
    await session.queue.finish();

    const faults = [];
    for (const [index, { type, expected }] of memories.entries()) {
      if (!expected) continue;
      const got = await session.download(objects[index], type);
      const fault = compare(got, new ARRAYS[type](await load(expected)), tolerance);
      if (fault) faults.push(`${expected}: ${fault}`);
    }
    return faults;
  });
}

/** A float may be off by `error` times its own size or that of its array's typical value. */
function compare(got, wanted, { error, doubleError, steps, outliers }) {
  if (got.some(Number.isNaN)) return "the output holds NaN";
  let isClose = (a, b) => a - b <= steps && b - a <= steps;
  if (wanted instanceof Float32Array || wanted instanceof Float64Array) {
    const most = wanted instanceof Float32Array ? error : doubleError;
    const finite = wanted.filter(Number.isFinite);
    const typical = Math.sqrt(finite.reduce((sum, value) => sum + value * value, 0) / finite.length);
    isClose = (a, b) => Number.isFinite(b) && Math.abs(a - b) <= most * Math.max(Math.abs(b), typical);
  }
  const isWrong = (value, i) => got[i] !== value && !isClose(got[i], value);
  const count = wanted.filter(isWrong).length;
  if (count <= outliers * wanted.length) return;
  const first = wanted.findIndex(isWrong);
  return `${count} of ${wanted.length} values differ: [${first}] is ${got[first]}, not ${wanted[first]}`;
}
