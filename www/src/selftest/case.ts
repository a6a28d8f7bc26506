// Runs a self-checking kernel. The package's tests use this file too, so it may import only types.

import type {
  ImageType,
  WebCL,
  WebCLBuffer,
  WebCLCommandQueue,
  WebCLContext,
  WebCLImage,
  WebCLKernel,
} from "webcl-wgpu";

export interface Host {
  webcl: WebCL;
  context: WebCLContext;
  queue: WebCLCommandQueue;
}

/** `crate/cases/src/plan.rs` describes this and the types below. */
export interface Plan {
  sourcePath: string;
  source: string;
  buildOptions: string;
  expectBuildFail: boolean;
  launches: Launch[];
}

interface Launch {
  name: string;
  kernel: string;
  global: number[];
  local: number[] | null;
  offset: number[] | null;
  expectFail: boolean;
  args: Argument[];
}

interface Picture {
  width: number;
  height: number;
  depth: number;
  channelOrder: string;
  channelType: string;
}

type Argument = { index: number; expected: Expected | null } & (
  | { kind: "value" | "buffer"; bytes: number[] }
  | { kind: "null"; size: number }
  | ({ kind: "image"; bytes: number[] } & Picture)
  | { kind: "sampler"; normalized: boolean; addressing: string; filter: string }
);

interface Expected {
  type: string;
  bytes: number[];
  tolerance: number;
  ulp: boolean;
}

type Scalar = number | bigint;

/** WebCL has no name for this mode. */
const ADDRESS_NONE = 0x1130;

/** Each format has the exponent of its least normal number, and its bits of fraction. */
const FLOATS: Record<string, { least: number; fraction: number }> = {
  half: { least: -14, fraction: 10 },
  float: { least: -126, fraction: 23 },
  double: { least: -1022, fraction: 52 },
};

export const ARRAYS: Record<string, new (bytes: ArrayBuffer) => Iterable<Scalar>> = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
  float: Float32Array,
  double: Float64Array,
};

/** Lists the wrong results. A call that fails throws. */
export async function faultsOfCase(
  host: Host,
  plan: Plan,
  includes?: Record<string, string>,
): Promise<string[]> {
  const program = host.context.createProgram(plan.source, { fileName: plan.sourcePath, includes });
  try {
    program.build(null, plan.buildOptions);
  } catch (error) {
    if (plan.expectBuildFail && (error as Error).name !== "WEBCL_IMPLEMENTATION_FAILURE") return [];
    throw error;
  }
  if (plan.expectBuildFail) return ["the build should have failed"];

  const faults: string[] = [];
  for (const launch of plan.launches) {
    const wrong = await wrongOutputs(host, program.createKernel(launch.kernel), launch);
    if (!launch.expectFail) faults.push(...wrong.map((fault) => `${launch.name}: ${fault}`));
    else if (wrong.length === 0) faults.push(`${launch.name}: the test should have failed`);
  }
  return faults;
}

async function wrongOutputs(host: Host, kernel: WebCLKernel, launch: Launch): Promise<string[]> {
  const { args, global, local, offset } = launch;
  const values = args.map((arg) => {
    const value = valueFor(host, kernel, arg);
    kernel.setArg(arg.index, value);
    return value;
  });
  await host.queue.enqueueNDRangeKernel(kernel, global.length, offset, global, local);

  const wrong: string[] = [];
  for (const [at, arg] of args.entries()) {
    if (!arg.expected) continue;
    const bytes = new Uint8Array(arg.expected.bytes.length);
    if (arg.kind === "image") {
      const region = [arg.width, arg.height, arg.depth];
      await host.queue.enqueueReadImage(values[at] as WebCLImage, false, [0, 0, 0], region, 0, bytes);
    } else {
      await host.queue.enqueueReadBuffer(values[at] as WebCLBuffer, false, 0, bytes.length, bytes);
    }
    const difference = firstDifference(bytes.buffer, arg.expected);
    if (difference) wrong.push(`argument ${arg.index}: ${difference}`);
  }
  return wrong;
}

function valueFor(
  { webcl, context }: Host,
  kernel: WebCLKernel,
  arg: Argument,
): Parameters<WebCLKernel["setArg"]>[1] {
  const constant = (name: string): number => Reflect.get(webcl, name);
  const parameter = kernel.getArgInfo(arg.index);
  switch (arg.kind) {
    case "value":
      return Uint8Array.from(arg.bytes).buffer;
    case "null":
      return parameter.kind === "local" ? arg.size : null;
    case "buffer":
      return context.createBuffer(webcl.MEM_READ_WRITE, arg.bytes.length, Uint8Array.from(arg.bytes));
    case "image": {
      const { width, height, depth } = arg;
      const type = parameter.typeName.replace(/^image|_t$/g, "").replace("_", "-") as ImageType;
      const format = { channelOrder: constant(arg.channelOrder), channelType: constant(arg.channelType) };
      const descriptor = { type, width, height, depth, ...format };
      return context.createImage(webcl.MEM_READ_WRITE, descriptor, Uint8Array.from(arg.bytes));
    }
    case "sampler": {
      const addressing = constant(`ADDRESS_${arg.addressing}`) ?? ADDRESS_NONE;
      return context.createSampler(arg.normalized, addressing, constant(`FILTER_${arg.filter}`));
    }
  }
}

function firstDifference(bytes: ArrayBuffer, expected: Expected): string | undefined {
  const scalar = expected.type.replace(/\d+$/, "");
  const got = numbersIn(bytes, scalar);
  const wanted = numbersIn(Uint8Array.from(expected.bytes).buffer, scalar);
  const isPadding = (at: number): boolean => expected.type.endsWith("3") && at % 4 === 3;
  const at = wanted.findIndex(
    (value, at) => !isPadding(at) && !isClose(got[at] as Scalar, value, scalar, expected),
  );
  return at < 0 ? undefined : `[${at}] is ${got[at]}, not ${wanted[at]}`;
}

function numbersIn(bytes: ArrayBuffer, scalar: string): Scalar[] {
  const Numbers = ARRAYS[scalar];
  return Numbers ? [...new Numbers(bytes)] : Array.from(new Uint16Array(bytes), fromHalf);
}

function fromHalf(bits: number): number {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

/** No tolerance reaches a NaN or an infinity, and any NaN equals any other. */
function isClose(got: Scalar, wanted: Scalar, scalar: string, { tolerance, ulp }: Expected): boolean {
  if (typeof wanted === "bigint") return Math.abs(Number(BigInt(got) - wanted)) <= tolerance;
  if (!Number.isFinite(got) || !Number.isFinite(wanted)) return Object.is(got, wanted);
  const format = ulp ? FLOATS[scalar] : undefined;
  const exponent = Math.floor(Math.log2(Math.abs(wanted)));
  const unit = format ? 2 ** (Math.max(exponent, format.least) - format.fraction) : 1;
  return Math.abs(Number(got) - wanted) <= tolerance * unit;
}
