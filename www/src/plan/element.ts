// The types of values and of buffers' elements, and their numbers as bytes.

import type { DescribedArg, Member, ScalarName } from "webcl-wgpu";

export type Numeric = number | bigint;

/** A scalar or vector has one member, with no name. */
export interface ElementType {
  name: string;
  size: number;
  members: Member[];
}

/** A column is one number of an element. */
export interface Column {
  label: string;
  offset: number;
  scalar: ScalarName;
}

/** These are the bytes of each type, and the end of the names of `DataView`'s methods for it. */
const SCALARS = {
  char: [1, "Int8"],
  uchar: [1, "Uint8"],
  short: [2, "Int16"],
  ushort: [2, "Uint16"],
  int: [4, "Int32"],
  uint: [4, "Uint32"],
  long: [8, "BigInt64"],
  ulong: [8, "BigUint64"],
  half: [2, "Float16"],
  float: [4, "Float32"],
  double: [8, "Float64"],
} as const;

export const sizeOf = (scalar: ScalarName): number => SCALARS[scalar][0];
export const isFloat = (scalar: ScalarName): boolean => SCALARS[scalar][1].startsWith("Float");
export const isStruct = ({ members }: ElementType): boolean => members.some(({ name }) => name !== "");
export const isInteger32 = ({ name }: ElementType): boolean => name === "int" || name === "uint";
export const columnCount = ({ members }: ElementType): number =>
  members.reduce((sum, { count }) => sum + count, 0);
export const firstScalar = ({ members }: ElementType): ScalarName => members[0]?.scalar ?? "uchar";
export const viewOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Three components take the room of four. */
export function vectorOf(scalar: ScalarName, count: number): ElementType {
  return {
    name: count === 1 ? scalar : scalar + count,
    size: sizeOf(scalar) * (count === 3 ? 4 : count),
    members: [{ name: "", offset: 0, scalar, count }],
  };
}

export function elementNamed(name: string): ElementType | undefined {
  const [, scalar = "", count = "1"] = name.match(/^([a-z]+)(2|3|4|8|16)?$/) ?? [];
  return Object.hasOwn(SCALARS, scalar) ? vectorOf(scalar as ScalarName, Number(count)) : undefined;
}

/** An image is RGBA of 8 bits. A type with no members of its own, such as a union, is its words or bytes. */
export function elementOf({
  kind,
  typeName,
  scalar,
  lanes = 1,
  size,
  members,
  pixelType,
}: DescribedArg): ElementType {
  if (kind === "image") return vectorOf(pixelType === "signed" ? "char" : "uchar", 4);
  if (scalar) return vectorOf(scalar, lanes);
  const bytes = size || 1;
  const word = bytes % 4 === 0 ? "uint" : "uchar";
  const words: Member = { name: "", offset: 0, scalar: word, count: bytes / sizeOf(word) };
  return { name: typeName, size: bytes, members: members ?? [words] };
}

/** Gives the first `most` columns. */
export function columnsOf({ members }: ElementType, most = Infinity): Column[] {
  const columns: Column[] = [];
  for (const { name, offset, scalar, count } of members) {
    for (let index = 0; index < count && columns.length < most; index++) {
      const component = name === "" && count <= 4 ? "xyzw".charAt(index) : `${name}[${index}]`;
      columns.push({
        label: count === 1 ? name : component,
        offset: offset + index * sizeOf(scalar),
        scalar,
      });
    }
  }
  return columns;
}

export function getNumber(view: DataView, offset: number, scalar: ScalarName): Numeric {
  return view[`get${SCALARS[scalar][1]}`](offset, true);
}

/** An integer loses its fraction, and wraps. */
export function setNumber(view: DataView, offset: number, scalar: ScalarName, value: Numeric): void {
  const [, type] = SCALARS[scalar];
  if (type === "BigInt64" || type === "BigUint64") {
    view.setBigUint64(offset, typeof value === "bigint" ? value : BigInt(Math.trunc(value)), true);
  } else {
    view[`set${type}`](offset, Number(value), true);
  }
}

/** Gives the bytes of one element, from a number for each of its columns. */
export function encode(element: ElementType, numbers: Numeric[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(element.size);
  const view = viewOf(bytes);
  for (const [index, { offset, scalar }] of columnsOf(element).entries()) {
    setNumber(view, offset, scalar, numbers[index] ?? 0);
  }
  return bytes;
}

/** Gives the shortest text that reads back as the same number. */
export function showNumber(view: DataView, offset: number, scalar: ScalarName): string {
  const value = getNumber(view, offset, scalar);
  if (Object.is(value, -0)) return "-0";
  if (typeof value !== "number" || scalar !== "float") return String(value);
  const shorter = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
  return String(shorter.find((near) => Math.fround(near) === value) ?? value);
}
