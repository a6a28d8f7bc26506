// Headless Firefox with WebGPU on the Vulkan driver that the environment names.

import puppeteer from "puppeteer-core";
import { findFirefox, findSwiftShader } from "./system.mjs";

export function launchFirefox(preferences = {}, variables = {}) {
  const executablePath = findFirefox();
  if (!executablePath) throw new Error("Firefox is not installed; name it in FIREFOX");
  return puppeteer.launch({
    browser: "firefox",
    executablePath,
    env: { ...process.env, ...variables },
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

/**
 * With no display, Firefox has WebGL only through EGL. conda-forge's lavapipe does not load beside the system's Mesa,
 * so WebGPU is then on SwiftShader, if that is there.
 */
export function launchFirefoxWithWebGL() {
  const swiftShader = findSwiftShader();
  const driver = swiftShader && { VK_ICD_FILENAMES: swiftShader };
  return launchFirefox({ "webgl.force-enabled": true }, { MOZ_WEBGL_FORCE_EGL: "1", ...driver });
}
