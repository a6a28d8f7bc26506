import { hasUnsaved } from "../state/document.js";
import { notice } from "../state/notice.js";
import { SourcePanel, WgslPanel } from "./code.js";
import { LaunchPanel } from "./launch.js";
import { ResultPanel } from "./result.js";
import { Toolbar } from "./toolbar.js";

export function App() {
  return (
    <>
      <header>
        <Toolbar />
        <div class={notice.value && "banner"}>
          <p id="notice" role="status">
            {notice.value}
          </p>
          {notice.value && (
            <button type="button" onClick={() => (notice.value = "")}>
              Close
            </button>
          )}
        </div>
        {hasUnsaved.value && (
          <p id="unsaved" class="banner error" role="alert">
            This browser's storage is full or turned off, so your changes last only until the page closes.
            Delete a sketch, or press Share and keep the link.
          </p>
        )}
      </header>
      <main>
        <SourcePanel />
        <LaunchPanel />
        <ResultPanel />
        <WgslPanel />
      </main>
    </>
  );
}
