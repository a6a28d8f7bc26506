// Runs a self-checking kernel, as `webcl test --json-plan` describes it.

import { faultsOfCase } from "./built/case.mjs";
import { faultsOf } from "./session.mjs";

/** Takes the plan as JSON, which reaches a page far sooner than its arrays would. Gives what is wrong. */
export function runCase(json, includes) {
  return faultsOf((session) => faultsOfCase(session, JSON.parse(json), includes));
}
