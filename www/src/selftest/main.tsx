// The self-test page.

import { signal } from "@preact/signals";
import { render } from "preact";
import "../state/theme.js";
import { isRunning, progress, report, run, status, stop } from "./report.js";

const copied = signal("");

async function copy(): Promise<void> {
  try {
    await navigator.clipboard.writeText(report.value);
    copied.value = "Copied.";
  } catch {
    copied.value = "The browser did not allow that. Select the report, and copy it.";
  }
}

function Page() {
  const busy = isRunning.value;
  return (
    <main id="selftest">
      <h1>webcl-wgpu self-test</h1>
      <p>
        This runs the project's test kernels and a short benchmark on your device, which can take a few
        minutes. It sends nothing anywhere. If a test fails, please copy the report into a bug.
      </p>
      <div class="group">
        <button type="button" id="gpu" class="primary" disabled={busy} onClick={() => run("gpu")}>
          Test the GPU
        </button>
        <button type="button" id="cpu" disabled={busy} onClick={() => run("cpu")}>
          Test the CPU device
        </button>
        <button type="button" id="stop" disabled={!busy} onClick={stop}>
          Stop
        </button>
        <a href="../index.html">Playground</a>
      </div>
      <progress aria-label="Tests done" value={progress.value} />
      <p id="status" role="status" aria-busy={busy}>
        {busy ? `Running: ${status.value}` : status.value}
      </p>
      <textarea id="report" aria-label="Report" readOnly value={report.value} />
      <div class="group">
        <button type="button" id="copy" disabled={!report.value} onClick={copy}>
          Copy the report
        </button>
        <span role="status">{copied.value}</span>
      </div>
    </main>
  );
}

report.subscribe(() => {
  copied.value = "";
});
render(<Page />, document.body);
