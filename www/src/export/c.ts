// Writes a plan as a C program for OpenCL 1.2.

import type { ScalarName } from "webcl-wgpu";
import { elementNamed, encode, firstScalar, isFloat, type Numeric, sizeOf } from "../plan/element.js";
import { byteLength, type Launch, type Memory, type Moment, type Plan } from "../plan/plan.js";
import { imageFormat, samplerModes } from "../run/constants.js";
import {
  atMoment,
  type HostArgument,
  indent,
  inputFile,
  loops,
  outputFile,
  SOURCE_FILE,
  type Value,
  variableOf,
} from "./host.js";
import PRELUDE from "./prelude.c?raw";

const TAB = "    ";

const array = (type: string, items: unknown[], length = "") => `(${type}[${length}]){${items.join(", ")}}`;

/** Every byte that could end the literal, or start a trigraph, is written in octal. */
function string(text: string): string {
  const characters = [...new TextEncoder().encode(text)].map((byte) => {
    const character = String.fromCharCode(byte);
    return /[\w =.,+()-]/.test(character) ? character : `\\${byte.toString(8).padStart(3, "0")}`;
  });
  return `"${characters.join("")}"`;
}

function literal(number: Numeric, scalar: ScalarName): string {
  if (!isFloat(scalar)) {
    return sizeOf(scalar) < 8
      ? String(number)
      : `(cl_${scalar})0x${BigInt.asUintN(64, BigInt(number)).toString(16)}`;
  }
  const text = Object.is(number, -0)
    ? "-0"
    : String(number).replace("Infinity", "INFINITY").replace("NaN", "NAN");
  return /^-?\d+$/.test(text) ? `${text}.0` : text;
}

/** C has no halves, and its structs may be laid out otherwise, so those are given as bytes. */
function value({ element, numbers }: Value): string {
  const scalar = firstScalar(element);
  if (!elementNamed(element.name) || scalar === "half")
    return array("cl_uchar", [...encode(element, numbers)]);
  return array(
    `cl_${scalar}`,
    numbers.map((number) => literal(number, scalar)),
    numbers.length === 3 ? "4" : "",
  );
}

/** Gives the size and the address that `clSetKernelArg` takes. */
function argument(plan: Plan, arg: HostArgument): string {
  switch (arg.kind) {
    case "memory":
      return `sizeof(cl_mem), &${variableOf(plan, arg.name)}`;
    case "local":
      return `${arg.bytes}, NULL`;
    case "sampler": {
      const modes = [arg.isNormalised ? "TRUE" : "FALSE", ...samplerModes(arg)].map((mode) => `CL_${mode}`);
      return `sizeof(cl_sampler), ${array("cl_sampler", [`create_sampler(${modes.join(", ")})`])}`;
    }
    case "counter":
      return `${arg.element.size}, ${array(`cl_${firstScalar(arg.element)}`, [arg.from])}`;
    case "value":
      return `${arg.element.size}, ${value(arg)}`;
  }
}

function create(plan: Plan, memory: Memory): string {
  const contents = `${memory.fill === "zeros" ? "NULL" : `"${inputFile(plan, memory)}"`}, ${byteLength(memory)}`;
  const start = `cl_mem ${variableOf(plan, memory.name)} =`;
  if (!memory.image) return `${start} create_buffer(${contents});`;
  const { order, channel, width, height, depth } = imageFormat(memory);
  const type = `CL_MEM_OBJECT_IMAGE${memory.image.type.toUpperCase().replace("-", "_")}`;
  return `${start} create_image(${contents}, ${type}, CL_${order}, CL_${channel}, ${width}, ${height}, ${depth});`;
}

function save(plan: Plan, memory: Memory): string {
  const region = memory.image ? array("size_t", [...memory.shape.toReversed(), 1, 1].slice(0, 3)) : "NULL";
  return `save("${outputFile(plan, memory)}", ${variableOf(plan, memory.name)}, ${byteLength(memory)}, ${region});`;
}

export function cHost(plan: Plan, moment: Moment): string {
  const launch = ({ global, local, args }: Launch, step: number) => {
    const kernel = `step${step + 1}`;
    const sizes = `${global.length}, ${array("size_t", global)}, ${local ? array("size_t", local) : "NULL"}`;
    return [
      ...args.map((arg, index) => `set_arg(${kernel}, ${index}, ${argument(plan, atMoment(arg, moment))});`),
      `launch(${kernel}, ${sizes});`,
    ];
  };
  const parts = [
    [
      `build("${SOURCE_FILE}", ${string(plan.options)});`,
      ...plan.steps.map(
        ({ kernel }, index) => `cl_kernel step${index + 1} = create_kernel(${string(kernel)});`,
      ),
    ],
    plan.memories.map((memory) => create(plan, memory)),
    loops(plan, "cl_uint", TAB, launch),
    [
      ...plan.memories.map((memory) => save(plan, memory)),
      'check(clFinish(queue), "clFinish");',
      "return 0;",
    ],
  ];
  return `${PRELUDE}\nint main(void)\n{\n${parts.map((lines) => indent(lines, TAB).join("\n")).join("\n\n")}\n}\n`;
}
