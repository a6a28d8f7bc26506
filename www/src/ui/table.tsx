// A buffer as a table, a page at a time.

import { columnCount, columnsOf, showNumber, viewOf } from "../plan/element.js";
import { product, showSizes } from "../plan/parse.js";
import { type BufferSettings, named } from "../sketch/sketch.js";
import { sketch } from "../state/document.js";
import type { Figure } from "../state/result.js";
import { Field, Scroller } from "./controls.js";

/** An element with more numbers than this shows only its first. */
const MAX_COLUMNS = 1024;

type Props = Figure & { kind: "table"; onChange(changes: Partial<BufferSettings>): void };

function Pager({ memory, page, onChange }: Props) {
  const { first, count, columns } = page;
  const settings = named(sketch.value.buffers, memory.name);
  const goTo = (index: number) => () => onChange({ first: String(Math.max(index, 0)) });
  const stay = () => {};
  return (
    <div class="bar">
      <Field
        label="First element to show"
        caption="from"
        value={settings.first}
        guess="0"
        onInput={(text) => onChange({ first: text })}
        onDone={stay}
      />
      <Field
        label="Elements in a row"
        caption="in a row"
        value={settings.columns}
        guess={String(columns)}
        onInput={(text) => onChange({ columns: text })}
        onDone={stay}
      />
      <button type="button" disabled={first === 0} onClick={goTo(first - count)}>
        Previous
      </button>
      <button type="button" disabled={first + count >= product(memory.shape)} onClick={goTo(first + count)}>
        Next
      </button>
    </div>
  );
}

const indices = (length: number) => [...Array(length).keys()];

export function Table(props: Props) {
  const { memory, page, bytes } = props;
  const { name, element, shape } = memory;
  const view = viewOf(bytes);
  const parts = columnsOf(element, MAX_COLUMNS);
  const count = bytes.length / element.size;
  const headings = indices(page.columns).flatMap((column) =>
    parts.map(({ label }) => (page.columns > 1 ? `+${column} ${label}`.trim() : label || name)),
  );
  const cellsOf = (start: number) =>
    indices(Math.min(page.columns, count - start)).flatMap((column) =>
      parts.map(({ offset, scalar }) => showNumber(view, (start + column) * element.size + offset, scalar)),
    );
  const starts = indices(Math.ceil(count / page.columns)).map((row) => row * page.columns);
  return (
    <>
      <Scroller id="table" label={`The values of ${name}`}>
        <table>
          <caption>
            Elements {page.first} to {page.first + count - 1} of {showSizes(shape.toReversed())}, as{" "}
            {element.name}
            {parts.length < columnCount(element) && `, with their first ${parts.length} numbers`}
          </caption>
          <thead>
            <tr>
              {["Index", ...headings].map((heading, column) => (
                <th key={column} scope="col">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {starts.map((start) => (
              <tr key={start}>
                <th scope="row">{page.first + start}</th>
                {cellsOf(start).map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      <Pager {...props} />
    </>
  );
}
