// Data as JSON that can stand inside a page's script element, with the kinds of value that JSON lacks.

import { fromBase64, toBase64 } from "../base64.js";

export function embed(data: unknown): string {
  const json = JSON.stringify(data, (_, value) => {
    if (value instanceof Uint8Array) return { $bytes: toBase64(value) };
    if (typeof value === "bigint") return { $bigint: String(value) };
    if (Object.is(value, -0)) return { $number: "-0" };
    return typeof value === "number" && !Number.isFinite(value) ? { $number: String(value) } : value;
  });
  return json.replaceAll("<", "\\u003c");
}

export function extract<Data>(json: string): Data {
  return JSON.parse(json, (_, value) => {
    if (value?.$bytes !== undefined) return fromBase64(value.$bytes);
    if (value?.$bigint !== undefined) return BigInt(value.$bigint);
    return value?.$number === undefined ? value : Number(value.$number);
  });
}
