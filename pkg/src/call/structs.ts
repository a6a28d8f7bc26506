// Plain objects and arrays as bytes, by the compiler's layout of a parameter's type.

import type { ArgInfo, TypeLayout } from "../types.js";
import { classOf, toBytes } from "../webcl/convert.js";
import { fail } from "../webcl/exception.js";
import { describeScalar, loadScalar, SCALAR_BYTES, storeScalar } from "./scalars.js";

/** A kernel's parameter. One value of its type, or of the type that it points to, is an `Element` in JavaScript. */
export interface Parameter<Element = unknown> extends ArgInfo {
  /** This exists only for TypeScript. */
  readonly element?: Element;
}

/** @internal `path` leads from the argument to the part of it that is wrong. */
export function refuse({ name, typeName }: ArgInfo, wanted: string, path = ""): never {
  const part = path && `: \`${name}${path}\``;
  fail("INVALID_ARG_VALUE", `the argument \`${name}\` (${typeName})${part} takes ${wanted}`);
}

/** @internal Names a wrong value in a message. */
export function show(value: unknown): string {
  if (Array.isArray(value)) return `an array of ${value.length}`;
  return value == null || typeof value === "number" || typeof value === "bigint"
    ? String(value)
    : classOf(value);
}

/** @internal Tells an object with named members from arrays, bytes and the platform's objects. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return classOf(value) === "Object";
}

interface Fault {
  path: string;
  wanted: string;
}

function within(step: string, { path, wanted }: Fault): Fault {
  return { path: step + path, wanted };
}

function wrong(wanted: string, value: unknown): Fault {
  return { path: "", wanted: `${wanted}, not ${show(value)}` };
}

/** A vector is an array of its components. */
function asArray(type: TypeLayout): TypeLayout {
  if (type.kind !== "number" || type.lanes === 1) return type;
  const element = { ...type, lanes: 1 };
  return { kind: "array", length: type.lanes, stride: SCALAR_BYTES[type.scalar], element };
}

function store(view: DataView, at: number, declared: TypeLayout, value: unknown): Fault | undefined {
  const type = asArray(declared);
  if (type.kind === "number") {
    return storeScalar(view, at, type.scalar, value) ? undefined : wrong(describeScalar(type.scalar), value);
  }
  if (type.kind === "array") {
    const list = value as ArrayLike<unknown>;
    const length = Array.isArray(value) || ArrayBuffer.isView(value) ? list.length : undefined;
    const hasPadding = declared.kind === "number" && type.length === 3 && length === 4;
    if (length !== type.length && !hasPadding) return wrong(`an array of ${type.length}`, value);
    for (let index = 0; index < list.length; index++) {
      const fault = store(view, at + index * type.stride, type.element, list[index]);
      if (fault) return within(`[${index}]`, fault);
    }
    return undefined;
  }
  if (!isRecord(value)) return wrong("an object with its members", value);
  const { members } = type;
  const keys = Object.keys(value);
  const isComplete = keys.length === members.length && members.every(({ name }) => name in value);
  const unknown = isComplete ? undefined : keys.find((key) => !members.some(({ name }) => name === key));
  if (unknown !== undefined) {
    return {
      path: "",
      wanted: `no member \`${unknown}\`; it has ${members.map(({ name }) => name).join(", ")}`,
    };
  }
  for (const member of members) {
    const fault = store(view, at + member.offset, member.type, value[member.name]);
    if (fault) return within(`.${member.name}`, fault);
  }
  return undefined;
}

function load(view: DataView, at: number, declared: TypeLayout): unknown {
  const type = asArray(declared);
  if (type.kind === "number") return loadScalar(view, at, type.scalar);
  if (type.kind === "array") {
    const list = [];
    for (let index = 0; index < type.length; index++) {
      list.push(load(view, at + index * type.stride, type.element));
    }
    return list;
  }
  const record: Record<string, unknown> = {};
  for (const member of type.members) record[member.name] = load(view, at + member.offset, member.type);
  return record;
}

function elementOf(arg: ArgInfo): { type: TypeLayout; size: number } {
  const { scalar, lanes = 1, size } = arg;
  const type: TypeLayout | undefined = scalar ? { kind: "number", scalar, lanes } : arg.layout;
  return type && size ? { type, size } : refuse(arg, "only bytes, since its type has no layout");
}

/** @internal Gives the bytes of an argument that is passed by value. */
export function packValue(arg: ArgInfo, value: unknown): Uint8Array {
  const { type, size } = elementOf(arg);
  const bytes = new Uint8Array(size);
  const fault = store(new DataView(bytes.buffer), 0, type, value);
  return fault ? refuse(arg, fault.wanted, fault.path) : bytes;
}

/** Gives the bytes of an array of a parameter's type. Padding is zero. */
export function pack<Element>(
  parameter: Parameter<Element>,
  elements: readonly NoInfer<Element>[],
): Uint8Array<ArrayBuffer> {
  const { type, size } = elementOf(parameter);
  if (!Array.isArray(elements)) refuse(parameter, `an array, not ${show(elements)}`);
  const bytes = new Uint8Array(size * elements.length);
  const view = new DataView(bytes.buffer);
  for (let index = 0; index < elements.length; index++) {
    const fault = store(view, index * size, type, elements[index]);
    if (fault) refuse(parameter, fault.wanted, `[${index}]${fault.path}`);
  }
  return bytes;
}

/** @internal */
export function countElements(arg: ArgInfo, size: number, bytes: number): number {
  if (bytes % size !== 0) refuse(arg, `whole elements of ${size} bytes, not ${bytes} bytes`);
  return bytes / size;
}

/** Gives the elements that some bytes hold. Vectors become arrays, and 64-bit integers BigInt. */
export function unpack<Element>(
  parameter: Parameter<Element>,
  data: ArrayBufferView | ArrayBuffer,
): Element[] {
  const { type, size } = elementOf(parameter);
  const bytes =
    classOf(data) === "ArrayBuffer" ? new Uint8Array(data as ArrayBuffer) : toBytes(data as ArrayBufferView);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const length = countElements(parameter, size, bytes.length);
  return Array.from({ length }, (_, index) => load(view, index * size, type) as Element);
}

/** Gives a value of a parameter's type, in which every number is zero. */
export function zeroed<Element>(parameter: Parameter<Element>): Element {
  const { type, size } = elementOf(parameter);
  return load(new DataView(new ArrayBuffer(size)), 0, type) as Element;
}
