// The controls and frames that all the panels use.

import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { setup } from "../state/setup.js";
import { run } from "../state/stage.js";

export function Panel(props: {
  id: string;
  title: string;
  bar?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section id={`${props.id}-panel`} aria-labelledby={`${props.id}-title`}>
      <div class="bar">
        <h2 id={`${props.id}-title`}>{props.title}</h2>
        {props.bar}
      </div>
      {props.children}
    </section>
  );
}

/** The keyboard can scroll what this holds. */
export function Scroller(props: { id: string; label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari scrolls by keys only what has the focus.
    <section id={props.id} class="scroller" aria-label={props.label} tabIndex={0}>
      {props.children}
    </section>
  );
}

interface FieldProps {
  label: string;
  /** This short word is shown before the field. */
  caption?: string;
  value: string | undefined;
  /** This is shown, and holds, while the field is empty. */
  guess?: string;
  isLong?: boolean;
  onInput(text: string | undefined): void;
  /** This is called on Enter or on leaving a changed field. By default the sketch runs. */
  onDone?(): void;
}

export function Field({ label, caption, value, guess, isLong, onInput, onDone = run }: FieldProps) {
  const fault = setup.value.form.faults.get(label);
  const shared = {
    "aria-label": label,
    "aria-invalid": fault !== undefined,
    title: fault ?? label,
    value: value ?? "",
    placeholder: guess,
    spellcheck: false,
    autocapitalize: "off" as const,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      onInput(currentTarget.value || undefined),
    onChange: () => onDone(),
  };
  return (
    <span class={isLong ? "field long" : "field"}>
      {caption && <small>{caption}</small>}
      {isLong ? (
        <textarea rows={3} {...shared} />
      ) : (
        <input
          type="text"
          autocomplete="off"
          onKeyDown={({ key }) => key === "Enter" && onDone()}
          {...shared}
        />
      )}
    </span>
  );
}

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value | undefined;
  options: readonly Value[];
  /** Options that are not here are shown as they are. */
  titles?: Partial<Record<Value, string>>;
  isGuess?: boolean;
  onChange(value: Value): void;
}

export function Choice<Value extends string>({
  label,
  value,
  options,
  titles,
  isGuess,
  onChange,
}: ChoiceProps<Value>) {
  return (
    <select
      aria-label={label}
      class={isGuess ? "guess" : undefined}
      value={value}
      onChange={({ currentTarget }) => onChange(currentTarget.value as Value)}
    >
      {options.map((option) => (
        <option key={option} value={option}>
          {titles?.[option] ?? option}
        </option>
      ))}
    </select>
  );
}

export function FileButton(props: {
  label: string;
  text: string;
  accept?: string;
  onFile(file: File): void;
}) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" title={props.label} onClick={() => input.current?.click()}>
        {props.text}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        aria-label={props.label}
        accept={props.accept}
        onChange={({ currentTarget }) => {
          const [file] = currentTarget.files ?? [];
          if (file) props.onFile(file);
          // The same file can then be chosen again.
          currentTarget.value = "";
        }}
      />
    </>
  );
}

export function Row(props: { name: string; note?: string; buffer?: string; children: ComponentChildren }) {
  return (
    <div class="row" data-buffer={props.buffer}>
      <code>
        {props.name} <small>{props.note}</small>
      </code>
      <div class="fields">{props.children}</div>
    </div>
  );
}
