// A buffer as a plot, with a line for each component or member.

import { useEffect, useRef } from "preact/hooks";
import type uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import type { Series } from "../run/series.js";
import { isDark } from "../state/theme.js";

const COLOURS = ["accent", "literal", "type", "keyword"];
const LEGEND_HEIGHT = 34;

const colour = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const short = (number: number) => String(Number(number.toPrecision(6)));

function extremes({ lines }: Series): [number, number] | undefined {
  const values = lines.flatMap((line) => line.values).filter((value) => value !== null);
  return values.length > 0 ? [Math.min(...values), Math.max(...values)] : undefined;
}

/** uPlot has no ticks for very large or small numbers, so those are drawn in units of a power of ten. */
function unitOf(series: Series): number {
  const largest = Math.max(...(extremes(series) ?? [0]).map(Math.abs));
  const exponent = largest > 0 ? Math.max(Math.floor(Math.log10(largest)), -300) : 0;
  return Math.abs(exponent) > 4 ? Number(`1e${exponent}`) : 1;
}

function dataOf(series: Series): uPlot.AlignedData {
  const unit = unitOf(series);
  return [
    series.indices,
    ...series.lines.map(({ values }) => values.map((value) => (value === null ? null : value / unit))),
  ];
}

/** A value between two gaps has no line, so it needs a point. */
const lonePoints: uPlot.Series.Points.Filter = (chart, line, showsAll) => {
  if (showsAll) return null;
  const values = [...(chart.data[line] ?? [])];
  const isGap = (index: number) => typeof values[index] !== "number";
  return [...values.keys()].filter((index) => !isGap(index) && isGap(index - 1) && isGap(index + 1));
};

function optionsOf(name: string, labels: string[], unit: number): Omit<uPlot.Options, "width" | "height"> {
  const axis = {
    stroke: colour("faint"),
    grid: { stroke: colour("line"), width: 1 },
    ticks: { show: false },
  };
  const lines = labels.map(
    (label, index): uPlot.Series => ({
      label,
      stroke: colour(COLOURS[index % COLOURS.length] ?? ""),
      dash: index < COLOURS.length ? [] : [6, 4],
      width: 1.5,
      points: { filter: lonePoints },
      value: (_, value) => (value === null ? "" : short(value * unit)),
    }),
  );
  return {
    scales: { x: { time: false } },
    series: [{ label: "Element", value: (_, index) => index ?? "" }, ...lines],
    axes: [
      {
        ...axis,
        label: "Element",
        size: 26,
        values: (_, ticks) => ticks.map((tick) => (Number.isInteger(tick) ? tick : null)),
      },
      {
        ...axis,
        label: unit === 1 ? name : `${name}, in units of ${unit.toExponential()}`,
        size: 60,
        values: (_, ticks) => ticks.map(short),
      },
    ],
  };
}

export function Plot({ name, series }: { name: string; series: Series }) {
  const box = useRef<HTMLDivElement>(null);
  const chart = useRef<uPlot>(undefined);
  const latest = useRef(series);
  latest.current = series;
  const labels = series.lines.map(({ label }) => label);
  const unit = unitOf(series);

  useEffect(() => {
    const parent = box.current as HTMLDivElement;
    const size = () => ({
      width: parent.clientWidth,
      height: Math.max(parent.clientHeight - LEGEND_HEIGHT, 100),
    });
    const observer = new ResizeObserver(() => chart.current?.setSize(size()));
    let isWanted = true;
    import("uplot").then(({ default: Chart }) => {
      if (!isWanted) return;
      chart.current = new Chart(
        { ...optionsOf(name, labels, unit), ...size() },
        dataOf(latest.current),
        parent,
      );
      observer.observe(parent);
    });
    return () => {
      isWanted = false;
      observer.disconnect();
      chart.current?.destroy();
      chart.current = undefined;
    };
  }, [name, labels.join(), unit, isDark.value]);
  useEffect(() => chart.current?.setData(dataOf(series)), [series]);

  const range = extremes(series);
  return (
    <figure id="plot">
      <figcaption>
        {range
          ? `${name} runs from ${short(range[0])} to ${short(range[1])}.`
          : `${name} has no finite number.`}
        {series.gaps > 0 && ` Gaps are NaN or infinite: ${series.gaps} in all.`}
        {series.omitted > 0 && ` The table has ${series.omitted} more columns.`}
      </figcaption>
      <div ref={box} />
    </figure>
  );
}
