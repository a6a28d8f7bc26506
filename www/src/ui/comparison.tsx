// The times of the two devices, and how their results differ.

import type { Difference } from "../run/difference.js";
import type { Timing } from "../run/session.js";
import { comparison } from "../state/comparison.js";
import { Scroller } from "./controls.js";

const short = (number: number) => Number(number.toPrecision(3));

/** Browsers round their clocks to about a tenth of a millisecond. */
export function showTiming({ milliseconds, includesWaiting }: Timing): string {
  const time = milliseconds < 0.05 ? "under 0.1" : milliseconds.toFixed(1);
  return `${time} ms${includesWaiting ? " with waiting" : ""}`;
}

function showDifference({ name, numbers, differing, largest, index }: Difference): string {
  if (differing === 0) return `${name}: all ${numbers} numbers are the same.`;
  return `${name}: ${differing} of ${numbers} numbers differ, most by ${short(largest)} in element ${index}.`;
}

export function ComparisonView() {
  const outcome = comparison.value;
  if (!outcome) return null;
  if (outcome === "running") return <p role="status">Comparing…</p>;
  return (
    <Scroller id="comparison" label="Comparison of the devices">
      {outcome instanceof Error ? (
        <p class="error">The comparison failed: {outcome.message}</p>
      ) : (
        <>
          <table>
            <thead>
              <tr>
                <th scope="col">Best time</th>
                <th scope="col">GPU</th>
                <th scope="col">CPU</th>
              </tr>
            </thead>
            <tbody>
              {outcome.times.map(({ title, gpu, cpu }) => (
                <tr key={title}>
                  <th scope="row">{title}</th>
                  <td>{showTiming(gpu)}</td>
                  <td>{showTiming(cpu)}</td>
                </tr>
              ))}
            </tbody>
          </table>
          {outcome.differences.map((difference) => (
            <p key={difference.name} class={difference.differing > 0 ? "warning" : undefined}>
              {showDifference(difference)}
            </p>
          ))}
        </>
      )}
    </Scroller>
  );
}
