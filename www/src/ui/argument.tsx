// The controls for one argument of a step.

import { DEFAULT_MEMBER, DEFAULT_VALUE, type SettledArgument } from "../plan/arguments.js";
import { elementOf, isFloat, vectorOf } from "../plan/element.js";
import { LABELS } from "../plan/form.js";
import { type Argument, numbersAt } from "../plan/plan.js";
import {
  ADDRESSINGS,
  type ArgSettings,
  COORDINATES,
  FILTERS,
  named,
  type Sketch,
  withNamed,
} from "../sketch/sketch.js";
import { edit, withStep } from "../state/document.js";
import { result } from "../state/result.js";
import { editValue, run } from "../state/stage.js";
import { Choice, Field, Row } from "./controls.js";

const ORIGIN_TITLES = { earlier: "as before" };

interface Props {
  row: SettledArgument;
  change(changes: Partial<ArgSettings>): (sketch: Sketch) => Sketch;
}

function choose({ change }: Props, changes: Partial<ArgSettings>): void {
  edit(change(changes));
  run();
}

/** The slider's range always takes in the value, so the two never disagree. */
function Slider({ row, change }: Props) {
  const { parameter, settings, title, argument } = row;
  const isFraction = isFloat(parameter.scalar ?? "int");
  const usual = { min: 0, max: isFraction ? 2 : 100 };
  const value = argument.kind === "value" ? Number(argument.numbers[0] ?? 0) : 0;
  const limit = (end: "min" | "max") => {
    const typed = Number(settings[end]);
    const number = Number.isFinite(typed) ? typed : usual[end];
    return Math[end](isFraction ? number : Math.round(number), value);
  };
  const slide = (number: number) =>
    editValue(change({ value: String(isFraction ? Number(number.toPrecision(6)) : number) }));
  const end = (key: "min" | "max") => (
    <Field
      label={LABELS[key](title)}
      value={settings[key]}
      guess={String(usual[key])}
      onInput={(text) => edit(change({ [key]: text }))}
    />
  );
  return (
    <span class="slider">
      {end("min")}
      <input
        type="range"
        aria-label={title}
        min={limit("min")}
        max={limit("max")}
        step={isFraction ? "any" : 1}
        value={value}
        onInput={({ currentTarget }) => slide(currentTarget.valueAsNumber)}
      />
      {end("max")}
    </span>
  );
}

/** Shows the value that the kernel last got, where the user does not type it. */
function Derived({ argument, title }: { argument: Argument; title: string }) {
  const moment = argument.kind === "moment" && result.value?.moment;
  const numbers = argument.kind === "value" ? argument.numbers : moment ? numbersAt(moment, argument) : [];
  const short = numbers
    .slice(0, 16)
    .map((number) => (moment ? Math.round(Number(number) * 1000) / 1000 : number));
  return (
    <output aria-label={LABELS.value(title)} aria-live="off">
      {argument.kind === "counter" ? "0, 1, …" : short.join(", ")}
    </output>
  );
}

function Members({ row: { parameter, settings, title }, change }: Props) {
  const { members } = elementOf(parameter);
  return (
    <>
      {members.map(({ name, scalar, count }) => (
        <Row
          key={name}
          name={name ? `.${name}` : "words"}
          note={count <= 4 ? vectorOf(scalar, count).name : `${scalar}[${count}]`}
        >
          <Field
            label={LABELS.member(name, title)}
            value={named(settings.members, name).value}
            guess={DEFAULT_MEMBER}
            onInput={(value) => edit(change({ members: withNamed(settings.members, name, { value }) }))}
          />
        </Row>
      ))}
    </>
  );
}

function Value(props: Props) {
  const { parameter, settings, title, argument, from, origins = [] } = props.row;
  const isTyped = from === "value" || from === "slider";
  return (
    <>
      {origins.length > 1 && (
        <Choice
          label={LABELS.origin(title)}
          value={from}
          options={origins}
          titles={ORIGIN_TITLES}
          isGuess={!settings.from && from !== "value"}
          onChange={(chosen) => choose(props, { from: chosen })}
        />
      )}
      {!isTyped && <Derived argument={argument} title={title} />}
      {isTyped && parameter.kind === "value" && (
        <Field
          label={LABELS.value(title)}
          value={settings.value}
          guess={DEFAULT_VALUE}
          onInput={(value) => edit(props.change({ value, from }))}
        />
      )}
      {from === "slider" && <Slider {...props} />}
    </>
  );
}

function Controls(props: Props) {
  const { parameter, settings, title, argument } = props.row;
  switch (argument.kind) {
    case "memory":
      return (
        <Field
          label={LABELS.buffer(title)}
          caption="buffer"
          value={settings.buffer}
          guess={argument.name}
          onInput={(buffer) => edit(props.change({ buffer }))}
        />
      );
    case "local":
      return (
        <Field
          label={LABELS.length(title)}
          caption="elements"
          value={settings.length}
          guess={String(argument.bytes / elementOf(parameter).size)}
          onInput={(length) => edit(props.change({ length }))}
        />
      );
    case "sampler":
      return (
        <>
          <Choice
            label={`Filter of ${title}`}
            value={argument.filter}
            options={FILTERS}
            onChange={(filter) => choose(props, { filter })}
          />
          <Choice
            label={LABELS.addressing(title)}
            value={argument.addressing}
            options={ADDRESSINGS}
            onChange={(addressing) => choose(props, { addressing })}
          />
          <Choice
            label={`Coordinates of ${title}`}
            value={argument.isNormalised ? "normalized" : "pixels"}
            options={COORDINATES}
            onChange={(coordinates) => choose(props, { coordinates })}
          />
        </>
      );
    default:
      return <Value {...props} />;
  }
}

export function ArgumentRow({ row, stepIndex }: { row: SettledArgument; stepIndex: number }) {
  const { parameter, argument, from } = row;
  const { name, kind, typeName } = parameter;
  const change: Props["change"] = (changes) =>
    withStep(stepIndex, ({ args }) => ({ args: withNamed(args, name, changes) }));
  const note = kind === "buffer" || kind === "local" ? `${typeName}*` : typeName;
  return (
    <>
      <Row name={name} note={note} buffer={argument.kind === "memory" ? argument.name : undefined}>
        <Controls row={row} change={change} />
      </Row>
      {kind === "struct" && from === "value" && <Members row={row} change={change} />}
    </>
  );
}
