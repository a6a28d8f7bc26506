// Runs a self-checking kernel, as `webcl test --json-plan` describes it.

import { ARRAYS, faultsOf, rawValue } from "./session.mjs";

const ADDRESS_NONE = 0x1130;

/** Takes the plan as JSON, which reaches a page far sooner than its arrays would. Gives what is wrong. */
export function runCase(json, includes) {
  const plan = JSON.parse(json);
  return faultsOf(async (session) => {
    const program = session.context.createProgram(plan.source, { fileName: plan.sourcePath, includes });
    try {
      program.build(null, plan.buildOptions);
    } catch (error) {
      if (plan.expectBuildFail && error.name !== "WEBCL_IMPLEMENTATION_FAILURE") return [];
      throw error;
    }
    if (plan.expectBuildFail) return ["the build should have failed"];

    const faults = [];
    for (const launch of plan.launches) {
      const wrong = await wrongOutputs(session, program.createKernel(launch.kernel), launch);
      if (!launch.expectFail) faults.push(...wrong.map((fault) => `${launch.name}: ${fault}`));
      else if (wrong.length === 0) faults.push(`${launch.name}: the test should have failed`);
    }
    return faults;
  });
}

async function wrongOutputs(session, kernel, { args, global, local, offset }) {
  const values = args.map((arg) => toArgument(session, arg, kernel.getArgInfo(arg.index)));
  for (const [at, { index }] of args.entries()) kernel.setArg(index, values[at]);
  await session.queue.enqueueNDRangeKernel(kernel, global.length, offset, global, local);

  const wrong = [];
  for (const [at, { index, expected }] of args.entries()) {
    if (!expected) continue;
    const [, scalar, lanes] = expected.type.match(/^([a-z]+)(\d*)$/);
    const got = await session.download(values[at], scalar);
    const wanted = new ARRAYS[scalar](rawValue(expected.bytes));
    const isPadding = (i) => lanes === "3" && i % 4 === 3;
    const i = wanted.findIndex((value, i) => !isPadding(i) && !isClose(got[i], value, expected));
    if (i >= 0) wrong.push(`argument ${index}: [${i}] is ${got[i]}, not ${wanted[i]}`);
  }
  return wrong;
}

function toArgument(session, arg, parameter) {
  const { webcl, context } = session;
  switch (arg.kind) {
    case "value":
      return rawValue(arg.bytes);
    case "null":
      return parameter.kind === "local" ? arg.size : null;
    case "buffer":
      return session.upload(Uint8Array.from(arg.bytes));
    case "image": {
      const { width, height, depth } = arg;
      const type = parameter.typeName.replace(/^image|_t$/g, "").replace("_", "-");
      const format = { channelOrder: webcl[arg.channelOrder], channelType: webcl[arg.channelType] };
      return session.upload(Uint8Array.from(arg.bytes), { type, width, height, depth, ...format });
    }
    case "sampler": {
      const addressing = webcl[`ADDRESS_${arg.addressing}`] ?? ADDRESS_NONE;
      return context.createSampler(arg.normalized, addressing, webcl[`FILTER_${arg.filter}`]);
    }
  }
  throw new Error(`unknown kind of argument: ${arg.kind}`);
}

/** No tolerance reaches a NaN or an infinity, and any NaN equals any other. */
function isClose(got, wanted, { type, tolerance, ulp }) {
  if (typeof wanted === "number" && !(Number.isFinite(got) && Number.isFinite(wanted)))
    return Object.is(got, wanted);
  const exponent = Math.max(Math.floor(Math.log2(Math.abs(Number(wanted)))), -126);
  const unit = ulp && type.startsWith("float") ? 2 ** (exponent - 23) : 1;
  return Math.abs(Number(got - wanted)) <= tolerance * unit;
}
