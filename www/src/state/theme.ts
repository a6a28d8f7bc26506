// Light or dark: the system's, until the user chooses.

import { computed, effect, signal } from "@preact/signals";
import { recall, remember } from "../storage.js";

const KEY = "webcl-wgpu.theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const isSystemDark = signal(system.matches);
const chosen = signal(recall("localStorage", KEY));

system.addEventListener("change", () => {
  isSystemDark.value = system.matches;
});

export const isDark = computed(() => (chosen.value ? chosen.value === "dark" : isSystemDark.value));

export function switchTheme(): void {
  chosen.value = isDark.value ? "light" : "dark";
  remember("localStorage", KEY, chosen.value);
}

effect(() => {
  document.documentElement.dataset.theme = isDark.value ? "dark" : "light";
});
