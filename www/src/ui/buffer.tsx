// The controls for what one buffer starts with.

import { LABELS } from "../plan/form.js";
import { showSizes } from "../plan/parse.js";
import type { SettledBuffer } from "../plan/setup.js";
import { type BufferSettings, FILLS } from "../sketch/sketch.js";
import { edit, withBuffer } from "../state/document.js";
import { run } from "../state/stage.js";
import { receive } from "../state/transfer.js";
import { Choice, Field, FileButton, Row } from "./controls.js";

export function BufferRow({ buffer }: { buffer: SettledBuffer }) {
  const { settings, memory, fill, notes } = buffer;
  const { name } = memory;
  const set = (key: keyof BufferSettings) => (text?: string) => edit(withBuffer(name, { [key]: text }));
  const length = showSizes(memory.shape.toReversed());
  const isGiven = fill === "file" || fill === "values";
  return (
    <Row name={name} buffer={name}>
      <Choice
        label={LABELS.fill(name)}
        value={fill}
        options={FILLS}
        isGuess={!settings.fill}
        onChange={(chosen) => {
          set("fill")(chosen);
          run();
        }}
      />
      {isGiven ? (
        <output aria-label={LABELS.length(name)}>{typeof memory.fill === "string" ? "" : length}</output>
      ) : (
        <Field label={LABELS.length(name)} value={settings.length} guess={length} onInput={set("length")} />
      )}
      <Field
        label={LABELS.type(name)}
        value={settings.type}
        guess={memory.element.name}
        onInput={set("type")}
      />
      {fill === "values" && (
        <Field
          label={`Values of ${name}`}
          isLong
          value={settings.values}
          guess="Type or paste numbers"
          onInput={set("values")}
        />
      )}
      {fill === "file" && (
        <span class="long">
          <FileButton label={`File for ${name}`} text="Choose" onFile={(file) => receive([file], name)} />
          {settings.file && (
            <Field
              label={`Read ${name} as`}
              caption="read as"
              value={settings.readAs ?? settings.file.name}
              onInput={(text) => set("readAs")(text ?? "")}
            />
          )}
        </span>
      )}
      {notes.length > 0 && <small class="long">{notes.join(" ")}</small>}
    </Row>
  );
}
