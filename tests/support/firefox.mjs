// Headless Firefox with WebGPU on the Vulkan driver that the environment names.

import puppeteer from "puppeteer-core";
import { findFirefox } from "./system.mjs";

export function launchFirefox(preferences = {}) {
  const executablePath = findFirefox();
  if (!executablePath) throw new Error("Firefox is not installed; name it in FIREFOX");
  return puppeteer.launch({
    browser: "firefox",
    executablePath,
    timeout: 120_000,
    defaultViewport: { width: 1400, height: 900 },
    extraPrefsFirefox: {
      "dom.webgpu.enabled": true,
      "gfx.webgpu.ignore-blocklist": true,
      // Pages reach the tests' own servers, and no name resolves.
      "network.dns.disabled": true,
      "network.proxy.type": 0,
      ...preferences,
    },
  });
}
