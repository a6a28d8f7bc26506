// The line under the toolbar, which tells what came of the user's last action.

import { signal } from "@preact/signals";
import { Stopped } from "../remote.js";

export const notice = signal("");

/** Gives a handler for a failure, whose cause comes after `lead`. */
export function complain(lead: string): (error: unknown) => void {
  return (error) => {
    if (!(error instanceof Stopped))
      notice.value = `${lead}: ${(error as Error).message.replace(/\.$/, "")}.`;
  };
}
