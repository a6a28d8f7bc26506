// Runs a self-checking kernel, as `webcl test --json-plan` describes it.

import { ARRAYS, faultsOf, rawValue } from "./session.mjs";

const ADDRESS_NONE = 0x1130;
const FLOATS = {
  half: { least: -14, fraction: 10 },
  float: { least: -126, fraction: 23 },
  double: { least: -1022, fraction: 52 },
};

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
    const numbers = (bytes) =>
      scalar === "half" ? Array.from(new Uint16Array(bytes), fromHalf) : new ARRAYS[scalar](bytes);
    const got = numbers((await session.download(values[at], "uchar")).buffer);
    const wanted = numbers(rawValue(expected.bytes));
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

function fromHalf(bits) {
  const [field, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const size =
    field === 31
      ? fraction
        ? Number.NaN
        : 1 / 0
      : field
        ? (1 + fraction) * 2 ** (field - 15)
        : fraction * 2 ** -14;
  return bits >> 15 ? -size : size;
}

/** No tolerance reaches a NaN or an infinity, and any NaN equals any other. */
function isClose(got, wanted, { type, tolerance, ulp }) {
  if (typeof wanted === "number" && !(Number.isFinite(got) && Number.isFinite(wanted)))
    return Object.is(got, wanted);
  const format = ulp && FLOATS[type.replace(/\d/g, "")];
  const exponent = Math.floor(Math.log2(Math.abs(Number(wanted))));
  const unit = format ? 2 ** (Math.max(exponent, format.least) - format.fraction) : 1;
  return Math.abs(Number(got - wanted)) <= tolerance * unit;
}
