// A buffer's numbers as a table or a plot.

import { type Element, type Numbers, strideOf } from "./arrays.js";
import { element } from "./dom.js";

const MAX_NUMBERS = 2048;
const [LEFT, TOP, WIDTH, HEIGHT] = [70, 16, 400, 270];
const COLOURS = ["accent", "literal", "type", "keyword"];

/** The shortest text that is the same float. */
function format(value: number | bigint | undefined, { scalar }: Element): string {
  if (typeof value !== "number" || scalar !== "float") return String(value);
  const shorter = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
  return String(shorter.find((near) => Math.fround(near) === value) ?? value);
}

export function table(numbers: Numbers, type: Element): HTMLElement {
  const [stride, across] = [strideOf(type), type.lanes === 1 ? 4 : 1];
  const count = Math.floor(numbers.length / stride);
  const shown = Math.min(count, MAX_NUMBERS / stride);
  const rows = Array.from({ length: Math.ceil(shown / across) }, (_, row) => {
    const length = Math.min(across, shown - row * across) * type.lanes;
    const cells = Array.from({ length }, (_, at) =>
      element("td", {}, format(numbers[row * across * stride + at], type)),
    );
    return element("tr", {}, element("th", { scope: "row" }, String(row * across)), ...cells);
  });
  const caption = `${shown < count ? `The first ${shown} of ` : ""}${count} element${count === 1 ? "" : "s"}`;
  return element("table", {}, element("caption", {}, caption), ...rows);
}

function svg(
  tag: string,
  attributes: Record<string, string | number>,
  ...children: (Node | string)[]
): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** A line for each lane. Where elements share a column, it spans their least and greatest. */
export function plot(numbers: Numbers, type: Element): SVGElement {
  const [stride, count] = [strideOf(type), Math.floor(numbers.length / strideOf(type))];
  const columns = Math.min(count, WIDTH);
  const lanes = Array.from({ length: type.lanes }, (_, lane) => {
    const spans = Array.from({ length: columns }, (): [number, number] => [Infinity, -Infinity]);
    for (let at = 0; at < count; at++) {
      const [value, span] = [Number(numbers[at * stride + lane]), spans[Math.floor((at * columns) / count)]];
      if (span && Number.isFinite(value))
        [span[0], span[1]] = [Math.min(span[0], value), Math.max(span[1], value)];
    }
    return spans.map((span) => span.filter(Number.isFinite));
  });
  const all = lanes.flat(2);
  const [least, most] = all.length > 0 ? [Math.min(...all), Math.max(...all)] : [0, 0];
  const point = (column: number, value: number) =>
    `${LEFT + (WIDTH * column) / (columns - 1 || 1)},${TOP + (HEIGHT * (most - value)) / (most - least || 1)}`;
  const lines = lanes.map((spans, lane) => {
    const points = spans.flatMap((span, column) => span.map((value) => point(column, value))).join(" ");
    return svg("polyline", {
      points,
      fill: "none",
      stroke: `var(--${COLOURS[lane % 4]})`,
      "stroke-width": 1.5,
      "stroke-linecap": "round",
    });
  });
  const label = (x: number, y: number, value: number) =>
    svg("text", { x, y, "text-anchor": "end" }, String(value));
  const short = (value: number) => Number(value.toPrecision(4));
  return svg(
    "svg",
    {
      viewBox: "0 0 490 312",
      role: "img",
      "aria-label": `A plot of ${count} elements, from ${short(least)} to ${short(most)}`,
    },
    svg("rect", { x: LEFT, y: TOP, width: WIDTH, height: HEIGHT, fill: "none", stroke: "var(--line)" }),
    label(LEFT - 6, TOP + 5, short(most)),
    label(LEFT - 6, TOP + HEIGHT, short(least)),
    label(LEFT + 6, TOP + HEIGHT + 18, 0),
    label(LEFT + WIDTH, TOP + HEIGHT + 18, count - 1),
    ...lines,
  );
}
