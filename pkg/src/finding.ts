import type { Diagnostic, Location } from "./translate.js";

/** What the sanitizer found in a launch of a program built with `-cl-sanitize`. */
export interface Finding extends Diagnostic {
  /** Only the CPU device finds the last three. */
  code: "out-of-range" | "misaligned" | "data-race" | "divergent-barrier" | "race-check-incomplete";
  /** An atomic counts as a write. */
  access: "read" | "write" | "barrier";
  /** In bytes, of the declared type. */
  size: number;
  /** The global id. */
  workItem: [number, number, number];
  /** The name of the buffer or variable, unless the pointer had none. */
  object: string | null;
  objectSize: number;
  /** Of the first byte, from the object's start, unless that overflowed. */
  offset: number | null;
  /** How many bytes past the end it reaches or, if negative, before the start. */
  distance: number | null;
  /** How often this place in the source did so in the launch. */
  count: number;
  /** The other party to a race or a divergence. */
  rival: { location: Location | null; access: Finding["access"]; workItem: [number, number, number] } | null;
}
