// The browser's storage for what can be done without. A browser may forbid it, and then throws at each use.

type Area = "localStorage" | "sessionStorage";

export function recall(area: Area, key: string): string | undefined {
  try {
    return window[area].getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(area: Area, key: string, value: string): void {
  try {
    window[area].setItem(key, value);
  } catch {
    // The next visit starts from the default.
  }
}

/** Gives a key that no other tab will choose. `crypto.randomUUID` is missing from pages on plain HTTP. */
export function uniqueKey(): string {
  return crypto.getRandomValues(new BigUint64Array(2)).join("-");
}
