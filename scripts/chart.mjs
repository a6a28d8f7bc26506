// Draws the results that `webcl-bench --json` saved as an SVG chart, on standard output.

import { readFileSync } from "node:fs";
import { fail } from "../tests/support/tools.mjs";

/** These columns are drawn, if the results have them. */
const SERIES = [
  { column: "webcl", label: "Native, on wgpu", colour: "#0072b2" },
  { column: "dawn", label: "npm package, on Dawn", colour: "#e69f00" },
  { column: "cpu", label: "CPU device", colour: "#009e73" },
  { column: "node", label: "CPU device in Node", colour: "#cc79a7" },
];
const WIDTH = 720;
const LEFT = 130;
const RIGHT = 50;
const TOP = 84;
const BAR = 11;
const GAP = 7;

if (process.argv.length !== 3) fail("usage: node scripts/chart.mjs RESULTS.json > CHART.svg");
const { version, devices, workloads } = JSON.parse(readFileSync(process.argv[2], "utf8"));
if (version !== 1 || !workloads) fail(`${process.argv[2]} was not saved by this version of webcl-bench`);

const series = SERIES.filter(({ column }) => column in devices);
const ratio = ({ ms, error }, native) => (error ? Number.NaN : ms / native.ms);
const rows = workloads
  .filter(({ counts }) => counts !== "none")
  .map(({ name, columns }) => ({
    name,
    ratios: series.map(({ column }) => ratio(columns[column] ?? {}, columns.opencl)),
  }));
const measured = rows.flatMap(({ ratios }) => ratios).filter(Number.isFinite);
if (measured.length === 0) fail(`${process.argv[2]} holds no times`);
const meanLog = (index) => rows.reduce((sum, { ratios }) => sum + Math.log(ratios[index]), 0) / rows.length;
rows.push({
  name: "Geometric mean",
  ratios: series.map((_, index) => Math.exp(meanLog(index))),
  weight: "bold",
});

const largest = Math.max(1, ...measured);
const tick = largest <= 2 ? 0.25 : largest <= 4 ? 0.5 : Math.ceil(largest / 8);
const ticks = Math.ceil(largest / tick);
const x = (value) => Math.round(LEFT + ((WIDTH - LEFT - RIGHT) * value) / (ticks * tick));
const pitch = series.length * BAR + GAP;
const bottom = TOP + rows.length * pitch;

const asText = (words) => words.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
const text = (left, top, words, more = "") => `<text x="${left}" y="${top}"${more}>${asText(words)}</text>`;
const box = (left, top, width, colour) =>
  `<rect x="${left}" y="${top}" width="${width}" height="${BAR - 1}" fill="${colour}"/>`;
const rule = (value, colour) => `<path d="M${x(value)} ${TOP - GAP}V${bottom}" stroke="${colour}"/>`;

const title = "Time as a multiple of native OpenCL's; shorter is faster";
const parts = [
  `<title>${title}</title>`,
  '<rect width="100%" height="100%" fill="#fff"/>',
  text(LEFT, 22, title, ' font-size="14" font-weight="bold"'),
  text(LEFT, 40, devices.opencl),
  ...series.flatMap(({ label, colour }, index) => [
    box(LEFT + 160 * index, 52, BAR, colour),
    text(LEFT + 160 * index + 16, 61, label),
  ]),
];
for (let index = 0; index <= ticks; index++) {
  parts.push(
    rule(index * tick, "#ddd"),
    text(x(index * tick), bottom + 14, `${index * tick}×`, ' text-anchor="middle"'),
  );
}
parts.push(rule(1, "#222"));
for (const [row, { name, ratios, weight = "normal" }] of rows.entries()) {
  const top = TOP + row * pitch;
  parts.push(text(LEFT - 8, top + (pitch - GAP) / 2 + 4, name, ` text-anchor="end" font-weight="${weight}"`));
  for (const [index, value] of ratios.entries()) {
    const end = Number.isFinite(value) ? x(value) : LEFT;
    const label = Number.isFinite(value) ? value.toFixed(2) : "failed";
    const style = ` font-size="10" font-weight="${weight}" stroke="#fff" stroke-width="3" paint-order="stroke"`;
    parts.push(
      box(LEFT, top + index * BAR, end - LEFT, series[index].colour),
      text(end + 4, top + index * BAR + 9, label, style),
    );
  }
}
console.log(
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 26}" width="${WIDTH}" role="img" font-family="sans-serif" font-size="12" fill="#222">\n${parts.join("\n")}\n</svg>`,
);
