// Writes a plan as a script for Node.

import { elementNamed, encode, type Numeric } from "../plan/element.js";
import { byteLength, type Launch, type Memory, type Moment, type Plan } from "../plan/plan.js";
import { imageFormat, samplerModes } from "../run/constants.js";
import {
  atMoment,
  type HostArgument,
  inputFile,
  loops,
  outputFile,
  SOURCE_FILE,
  type Value,
  variableOf,
} from "./host.js";

const list = (items: unknown[]) => `[${items.join(", ")}]`;

function literal(number: Numeric): string {
  if (typeof number === "bigint") return Number.isSafeInteger(Number(number)) ? String(number) : `${number}n`;
  return Object.is(number, -0) ? "-0" : String(number);
}

function value({ element, numbers }: Value): string {
  if (!elementNamed(element.name)) return `Uint8Array.from(${list([...encode(element, numbers)])})`;
  return numbers.length === 1 ? numbers.map(literal).join() : list(numbers.map(literal));
}

function argument(plan: Plan, arg: HostArgument): string {
  switch (arg.kind) {
    case "memory":
      return variableOf(plan, arg.name);
    case "local":
      return String(arg.bytes);
    case "sampler":
      return `context.createSampler(${[arg.isNormalised, ...samplerModes(arg).map((mode) => `webcl.${mode}`)].join(", ")})`;
    case "counter":
      return arg.from;
    case "value":
      return value(arg);
  }
}

function create(plan: Plan, memory: Memory): string {
  const data = memory.fill === "zeros" ? "" : `, await readFile(beside("${inputFile(plan, memory)}"))`;
  const start = `const ${variableOf(plan, memory.name)} = context`;
  if (!memory.image) return `${start}.createBuffer(webcl.MEM_READ_WRITE, ${byteLength(memory)}${data});`;
  const { order, channel, width, height, depth } = imageFormat(memory);
  const format = `channelOrder: webcl.${order}, channelType: webcl.${channel}`;
  const descriptor = `{ type: "${memory.image.type}", ${format}, width: ${width}, height: ${height}, depth: ${depth} }`;
  return `${start}.createImage(webcl.MEM_READ_WRITE, ${descriptor}${data});`;
}

function save(plan: Plan, memory: Memory): string {
  const name = variableOf(plan, memory.name);
  const { width, height, depth } = imageFormat(memory);
  const read = memory.image
    ? `enqueueReadImage(${name}, false, [0, 0, 0], ${list([width, height, depth])}, 0, bytes)`
    : `enqueueReadBuffer(${name}, false, 0, bytes.length, bytes)`;
  return `await save("${outputFile(plan, memory)}", ${byteLength(memory)}, (bytes) => queue.${read});`;
}

export function javaScriptHost(plan: Plan, moment: Moment): string {
  const launch = ({ global, local, args }: Launch, index: number) => {
    const values = list(args.map((arg) => argument(plan, atMoment(arg, moment))));
    return [`await launch(step${index + 1}, ${list(global)}, ${local ? list(local) : "null"}, ${values});`];
  };
  const kernels = plan.steps.map(
    ({ kernel }, index) => `const step${index + 1} = program.createKernel(${JSON.stringify(kernel)});`,
  );
  return `// Install the package webcl-wgpu, and run this with Node. It saves each buffer's bytes beside itself.

import { readFile, writeFile } from "node:fs/promises";
import { init } from "webcl-wgpu";

// For a GPU, give \`create([])\` of the npm package webgpu in place of null.
const webcl = await init({ gpu: null, budget: ${plan.budget} });
webcl.enableExtension("KHR_fp16");
const context = webcl.createContext();
const queue = context.createCommandQueue();
const beside = (name) => new URL(name, import.meta.url);

function launch(kernel, globalSize, localSize, args) {
  for (const [index, value] of args.entries()) kernel.setArg(index, value);
  return queue.enqueueNDRangeKernel(kernel, globalSize.length, null, globalSize, localSize);
}

async function save(name, size, read) {
  const bytes = new Uint8Array(size);
  await read(bytes);
  await writeFile(beside(name), bytes);
  console.log(\`Saved \${name}\`);
}

const program = context.createProgram(await readFile(beside("${SOURCE_FILE}")));
program.build(null, ${JSON.stringify(plan.options)});
${kernels.join("\n")}

${plan.memories.map((memory) => create(plan, memory)).join("\n")}

${loops(plan, "let", "  ", launch).join("\n")}

${plan.memories.map((memory) => save(plan, memory)).join("\n")}
`;
}
