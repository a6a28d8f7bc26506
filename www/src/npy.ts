// NumPy's .npy files.

import { arrayOf, type Element, isFloat, type Numbers, strideOf, type Upload } from "./arrays.js";

const MAGIC = "\x93NUMPY";
const GETTERS: Record<string, string | undefined> = {
  b1: "getUint8",
  i1: "getInt8",
  u1: "getUint8",
  i2: "getInt16",
  u2: "getUint16",
  i4: "getInt32",
  u4: "getUint32",
  i8: "getBigInt64",
  u8: "getBigUint64",
  f2: "getFloat16",
  f4: "getFloat32",
  f8: "getFloat64",
};

export function readNpy(buffer: ArrayBuffer): Upload {
  const [view, text] = [
    new DataView(buffer),
    (from: number, to: number) => new TextDecoder("latin1").decode(buffer.slice(from, to)),
  ];
  if (buffer.byteLength < 12 || view.getUint8(0) !== 0x93 || text(1, 6) !== MAGIC.slice(1))
    throw new Error("it is not an .npy file");
  const start = view.getUint8(6) === 1 ? 10 + view.getUint16(8, true) : 12 + view.getUint32(8, true);
  const header = text(10, start);
  const [, order, type = ""] = header.match(/'descr':\s*'([<>|=])(\w+)'/) ?? [];
  const get = Reflect.get(view, GETTERS[type] ?? "") as
    | ((at: number, isLittle: boolean) => number | bigint)
    | undefined;
  if (!get) throw new Error(`its type, ${type || "a structure"}, is not a plain number`);
  const shape = (header.match(/'shape':\s*\(([^)]*)\)/)?.[1]?.match(/\d+/g) ?? []).map(Number);
  const [count, size] = [shape.reduce((all, side) => all * side, 1), Number(type.slice(1))];
  if (start + count * size > buffer.byteLength) throw new Error("it is cut short");
  const isFortran = /'fortran_order':\s*True/.test(header);
  const place = (at: number) => {
    let [rest, place] = [at, 0];
    for (const side of shape.toReversed())
      [rest, place] = [Math.floor(rest / side), place * side + (rest % side)];
    return place;
  };
  const values = Array.from({ length: count }, (_, at) =>
    get.call(view, start + size * (isFortran ? place(at) : at), order !== ">"),
  );
  return { kind: "numbers", values, shape };
}

/** Lanes are the last dimension. */
export function writeNpy(numbers: Numbers, element: Element, sides: number[]): Blob {
  const [{ scalar, lanes }, stride] = [element, strideOf(element)];
  const count = Math.floor(numbers.length / stride);
  const dense = new (arrayOf(scalar))(count * lanes);
  for (let at = 0; at < dense.length; at++)
    dense[at] = numbers[Math.floor(at / lanes) * stride + (at % lanes)] as number;
  const shape = [
    ...(sides.reduce((all, side) => all * side, 1) === count ? sides : [count]),
    ...(lanes > 1 ? [lanes] : []),
  ];
  const type =
    (isFloat(scalar) ? "f" : scalar.startsWith("u") ? "u" : "i") + arrayOf(scalar).BYTES_PER_ELEMENT;
  const header = `${`{'descr': '<${type}', 'fortran_order': False, 'shape': (${shape},), }`.padEnd(117)}\n`;
  return new Blob([Uint8Array.from(`${MAGIC}\x01\0\x76\0${header}`, (c) => c.charCodeAt(0)), dense]);
}
