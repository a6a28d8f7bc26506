import { Remote } from "../remote.js";
import type { Inspector } from "../run/inspector.worker.js";
import type { Runner } from "../run/runner.worker.js";

export const runner = new Remote<Runner>(
  () => new Worker(new URL("../run/runner.worker.ts", import.meta.url), { type: "module" }),
);

export function createInspector(): Remote<Inspector> {
  return new Remote<Inspector>(
    () => new Worker(new URL("../run/inspector.worker.ts", import.meta.url), { type: "module" }),
  );
}
