// Reads the sizes and numbers that are typed into the form. What could mean two things is refused.

import type { ScalarName } from "webcl-wgpu";
import { encode, getNumber, isFloat, type Numeric, sizeOf, vectorOf, viewOf } from "./element.js";

const MAX_SIZE = 2 ** 32 - 1;
const THOUSANDS = /^[1-9]\d{0,2}([,.'’\s]\d{3})+$/;

export const product = (sizes: number[]): number => sizes.reduce((all, size) => all * size, 1);
export const showSizes = (sizes: number[]): string => sizes.join(" × ");
export const quote = (text: string): string => `“${text.length > 40 ? `${text.slice(0, 40)}…` : text}”`;

/** Reads a whole number, whose thousands may be separated. */
export function parseCount(given: string, least = 1): number {
  const text = given.trim();
  const digits = THOUSANDS.test(text) && !text.includes(".") ? text.replace(/\D/g, "") : text;
  const count = /^(\d+|0x[\da-f]+|\d+e\d+)$/i.test(digits) ? Number(digits) : Number.NaN;
  if (count >= least && count <= MAX_SIZE) return count;
  throw new Error(`${quote(text)} is not a whole number from ${least} to ${MAX_SIZE}`);
}

/** A bare comma or space separates thousands if a group starts with 0, as no dimension does. */
function splitSizes(text: string): string[] {
  if (/^0x[\da-f]+$/i.test(text)) return [text];
  if (/[x×*]|,\s/i.test(text)) return text.split(/[x×*]|,\s/i);
  const groups = text.split(/[,\s]+/);
  if (groups.length === 1 || !THOUSANDS.test(text)) return groups;
  if (groups.some((group) => group.startsWith("0"))) return [text];
  throw new Error(
    `${quote(text)} could be ${groups.join("")} or ${groups.join(" × ")}, so write one of those`,
  );
}

/** Reads one to three sizes, the width first. */
export function parseSizes(text: string): number[] {
  const sizes = splitSizes(text.trim());
  if (sizes.length > 3) throw new Error(`${quote(text)} has more than three dimensions`);
  return sizes.map((size) => parseCount(size));
}

function parseFloating(word: string, scalar: ScalarName): number {
  if (/^[+-]?inf(inity)?$/i.test(word)) return word.startsWith("-") ? -Infinity : Infinity;
  if (/^nan$/i.test(word)) return Number.NaN;
  const number = Number(/x/i.test(word) ? word : word.replace(/(?<=[\d.])f$/i, ""));
  if (Number.isNaN(number)) throw new Error(`${quote(word)} is not a number`);
  const stored = getNumber(viewOf(encode(vectorOf(scalar, 1), [number])), 0, scalar);
  if (!Number.isFinite(stored)) throw new Error(`${quote(word)} is too large for ${scalar}`);
  return number;
}

/** A hexadecimal number may be any pattern of the type's bits. */
function parseInteger(word: string, scalar: ScalarName): bigint {
  const isExact = /^([+-]?\d{1,20}|0x[\da-f]{1,16})$/i.test(word);
  if (!isExact && !Number.isSafeInteger(Number(word)))
    throw new Error(`${quote(word)} is not a whole number`);
  const number = BigInt(isExact ? word : Number(word));
  const bits = 8 * sizeOf(scalar);
  const wrapped = scalar.startsWith("u") ? BigInt.asUintN(bits, number) : BigInt.asIntN(bits, number);
  const isPattern = /^0x/i.test(word) && number === BigInt.asUintN(bits, number);
  if (wrapped !== number && !isPattern) throw new Error(`${quote(word)} does not fit in ${scalar}`);
  return wrapped;
}

/** Reads `count` numbers. One alone stands for them all. */
export function parseNumbers(text: string, scalar: ScalarName, count: number): Numeric[] {
  const words = text
    .replaceAll("−", "-")
    .split(/[\s,;]+/)
    .filter(Boolean);
  if (words.length !== 1 && words.length !== count) {
    const advice =
      count === 1 ? "one is needed, with a point for decimals and no separators" : `${count} are needed`;
    throw new Error(`${quote(text)} is ${words.length} numbers, but ${advice}`);
  }
  const numbers = words.map((word) => (isFloat(scalar) ? parseFloating : parseInteger)(word, scalar));
  return words.length === count ? numbers : Array(count).fill(numbers[0]);
}
