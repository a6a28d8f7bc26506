// Starts the playground, and connects it to the window's events.

import { render } from "preact";
import { DEFAULT_BUDGET } from "./plan/setup.js";
import { hasUnsaved, refreshEntries } from "./state/document.js";
import { openAddress } from "./state/navigation.js";
import { complain } from "./state/notice.js";
import { compiler } from "./state/program.js";
import { openRunner, run } from "./state/stage.js";
import { receive } from "./state/transfer.js";
import { App } from "./ui/app.js";

compiler.start();
openRunner(DEFAULT_BUDGET).catch(complain("The playground cannot start"));
openAddress();
render(<App />, document.getElementById("app") as HTMLElement);

addEventListener("hashchange", openAddress);
addEventListener("storage", refreshEntries);
addEventListener("beforeunload", (event) => {
  if (hasUnsaved.value) event.preventDefault();
});
addEventListener("dragover", (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
});

// These two come before the editor's own handlers.
const capture = { capture: true };
addEventListener(
  "drop",
  (event) => {
    const dropped = [...(event.dataTransfer?.files ?? [])];
    if (dropped.length === 0) return;
    event.preventDefault();
    receive(dropped, (event.target as Element).closest<HTMLElement>("[data-buffer]")?.dataset.buffer);
  },
  capture,
);
addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    run();
  },
  capture,
);
