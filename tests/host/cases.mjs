// Runs a self-checking kernel, as `webcl test --json-plan` describes it.

import { faultsOfCase } from "./built/case.mjs";
import { faultsOf } from "./session.mjs";

/** Takes the plan as JSON, which reaches a page far sooner than its arrays would. Gives what is wrong. */
export function runCase(json, includes) {
  return faultsOf((session) => faultsOfCase(session, JSON.parse(json), includes));
}

/** Does so with the general code that a warm-up for one group makes on the compiler's thread. */
export function runCaseWarmedUp(json, includes) {
  return faultsOf((session) => {
    const { queue } = session;
    const launch = queue.enqueueNDRangeKernel.bind(queue);
    queue.enqueueNDRangeKernel = async (kernel, dimensions, offset, global, local) => {
      await queue.warmUp(kernel, local ?? global.map(() => 1), local);
      await launch(kernel, dimensions, offset, global, local);
    };
    return faultsOfCase(session, JSON.parse(json), includes);
  });
}
