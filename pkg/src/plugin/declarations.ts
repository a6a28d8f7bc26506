// The TypeScript declarations of a `.cl` file's kernels.

import { Script } from "node:vm";
import { exportedName } from "../call/function.js";
import type { KernelDefinition } from "../kernels/definition.js";
import type { ArgInfo, ScalarName, TypeLayout } from "../types.js";
import { pointerArrays } from "../webcl/signature.js";

const HEADER = `// The webcl-wgpu plugin writes this file from the kernels beside it. Do not edit it.

import type * as cl from "webcl-wgpu/kernels";
`;

/** These names cannot be TypeScript's keywords, nor hide a type that the declarations use. */
const SAFE_TYPE_NAME = /^(?!.*Array)([A-Z]\w*|\w+_t)$/;

function typeOf(type: TypeLayout): string {
  if (type.kind === "array") return `Array<${typeOf(type.element)}>`;
  if (type.kind === "struct") {
    return `{ ${type.members.map((member) => `${member.name}: ${typeOf(member.type)}`).join("; ")} }`;
  }
  const component = type.scalar.endsWith("long") ? "bigint | number" : "number";
  return type.lanes === 1 ? component : `[${Array(type.lanes).fill(component).join(", ")}]`;
}

/** Not every program's libraries have `Float16Array`. */
function viewsOf(scalar: ScalarName | undefined): string {
  if (!scalar) return "ArrayBufferView";
  return pointerArrays(scalar)
    .filter((name) => name !== "Float16Array")
    .join(" | ");
}

/** The names that the source gives its structs, each with its type. */
type Structs = Map<string, string>;

function elementOf(arg: ArgInfo, structs: Structs): string {
  const { scalar, lanes = 1, layout } = arg;
  if (scalar) return typeOf({ kind: "number", scalar, lanes });
  if (!layout) return "never";
  const name = arg.typeName.replace(/^(struct|union) /, "");
  const type = typeOf(layout);
  if (!SAFE_TYPE_NAME.test(name) || (structs.get(name) ?? type) !== type) return type;
  structs.set(name, type);
  return name;
}

function argumentOf(arg: ArgInfo, element: string): string {
  switch (arg.kind) {
    case "value":
      return arg.lanes === 1 ? element : `readonly ${element} | ${viewsOf(arg.scalar)}`;
    case "struct":
      return `${element} | ArrayBufferView | ArrayBuffer`;
    case "buffer":
      return `cl.${arg.isConst ? "ConstPointer" : "Pointer"}<${viewsOf(arg.scalar)}, ${element}>`;
    case "local":
      return "number";
    case "image":
      return "cl.Image";
    case "sampler":
      return "cl.SamplerOptions";
  }
}

/** An element of a tuple cannot be named by a reserved word, such as `in`. The engine knows which those are. */
function labelOf(name: string): string {
  try {
    new Script(`"use strict"; async (${name}) => {};`);
    return name;
  } catch {
    return `${name}_`;
  }
}

function declareKernel({ name, args }: KernelDefinition, exported: string, structs: Structs): string {
  const block = (open: string, lines: string[], close: string) =>
    [`  ${open}`, ...lines.map((line) => `    ${line},`), `  ${close}`].join("\n");
  const taken = (nameOf: (name: string) => string) =>
    args.map((arg) => `${nameOf(arg.name)}: ${argumentOf(arg, elementOf(arg, structs))}`);
  const parameters = args.map((arg) => `${arg.name}: cl.Parameter<${elementOf(arg, structs)}>`);
  const byName = args.length > 0 ? block("{", taken(String), "}") : "  { [name: string]: never }";
  const types = [block("[", taken(labelOf), "]"), byName, block("{", parameters, "}")];
  return `declare const $${name}: cl.Kernel<\n${types.join(",\n")}\n>;\nexport { $${name} as ${exported} };\n`;
}

/** @internal */
export function writeDeclarations(kernels: KernelDefinition[]): string {
  const structs: Structs = new Map();
  // A struct's tag may also be the name of a kernel, and is then not exported.
  for (const { name } of kernels) structs.set(name, "");
  const declared = kernels.map((kernel) =>
    declareKernel(kernel, exportedName(kernel.name, kernels), structs),
  );
  const aliases = [...structs].flatMap(([name, type]) => (type ? `export type ${name} = ${type};\n` : []));
  return [HEADER, ...aliases, ...declared].join("\n");
}
