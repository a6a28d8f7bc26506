// Finds what the tests need of the machine: the browsers, a sound Vulkan driver and a native OpenCL driver.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { fail, filesUnder, root } from "./tools.mjs";

const linux = process.platform === "linux";

function manifests(folders, pattern) {
  return folders.filter(existsSync).flatMap((folder) => filesUnder(folder, pattern));
}

function onPath(names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name)));
}

/** Finds the browser named in FIREFOX, or else the first one installed. */
export function findFirefox() {
  if (process.env.FIREFOX) return [process.env.FIREFOX].find(existsSync);
  return [
    ...onPath(["firefox", "firefox-esr"]),
    "/Applications/Firefox.app/Contents/MacOS/firefox",
    "C:\\Program Files\\Mozilla Firefox\\firefox.exe",
  ].find(existsSync);
}

/** Finds the browser named in CHROMIUM, or else the first one installed. */
export function findChromium() {
  if (process.env.CHROMIUM) return [process.env.CHROMIUM].find(existsSync);
  return [
    ...onPath(["chromium", "chromium-browser", "google-chrome"]),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  ].find(existsSync);
}

export function hasOpenCL() {
  return !linux || manifests([process.env.OCL_ICD_VENDORS ?? "/etc/OpenCL/vendors"], /\.icd$/).length > 0;
}

/** Finds piglit's folder, which must have these `parts`: the one named in PIGLIT, or the installed one. */
export function findPiglit(parts) {
  const libraries = existsSync("/usr/lib") ? ["", ...readdirSync("/usr/lib")] : [];
  const places = process.env.PIGLIT
    ? [process.env.PIGLIT]
    : libraries.map((name) => join("/usr/lib", name, "piglit"));
  const found = places.find((place) => parts.every((part) => existsSync(join(place, part))));
  return (
    found ?? fail(`install the package piglit, or set PIGLIT to a folder that has ${parts.join(" and ")}`)
  );
}

/** Finds a Python that has PyOpenCL: the one named in PYTHON, the first on PATH, or the system's own. */
export function findPyOpenCL() {
  const candidates = process.env.PYTHON ? [process.env.PYTHON] : ["python3", "/usr/bin/python3"];
  return candidates.find((python) => spawnSync(python, ["-c", "import pyopencl"]).status === 0);
}

/** Finds the folder `CL` of the C compiler's OpenCL headers. */
export function findOpenCLHeaders() {
  const options = { input: "#include <CL/cl_version.h>\n", encoding: "utf8" };
  return spawnSync("cc", ["-E", "-x", "c", "-"], options).stdout?.match(/"(.*CL)\/cl_version\.h"/)?.[1];
}

/** Finds the clang named in CLANG, or else the first on PATH. Emscripten brings one. */
export function findClang() {
  return (process.env.CLANG ? [process.env.CLANG] : onPath(["clang"])).find(existsSync);
}

/** Finds the `bun` named in BUN, or else the first on PATH. */
export function findBun() {
  return (process.env.BUN ? [process.env.BUN] : onPath(["bun", "bun.exe"])).find(existsSync);
}

export function hasEmscripten() {
  return ["emcc", "cmake"].every((command) => spawnSync(command, ["--version"]).status === 0);
}

/** Finds the manifest of the Vulkan driver that Chromium brings. */
export function findSwiftShader() {
  const chromium = findChromium();
  const folders = [
    chromium && dirname(realpathSync(chromium)),
    "/usr/lib/chromium",
    "/usr/lib64/chromium-browser",
  ];
  const files = folders.filter(Boolean).map((folder) => join(folder, "vk_swiftshader_icd.json"));
  return files.find(existsSync);
}

/** Yields each choice of Vulkan drivers as environment variables, best first. */
function* driverChoices() {
  if (!linux || process.env.VK_ICD_FILENAMES || process.env.VK_DRIVER_FILES) {
    yield {};
    return;
  }
  const installed = manifests(["/etc/vulkan/icd.d", "/usr/share/vulkan/icd.d"], /\.json$/);
  const isLavapipe = (file) => basename(file).startsWith("lvp_");
  for (const files of [installed.filter((file) => !isLavapipe(file)), installed.filter(isLavapipe)]) {
    if (files.length > 0) yield { VK_ICD_FILENAMES: files.join(delimiter) };
  }

  const swiftShader = findSwiftShader();
  if (!swiftShader) return;
  yield { VK_ICD_FILENAMES: swiftShader };
  // Chromium also brings a Vulkan loader, for a machine that has none.
  const libraries = [process.env.LD_LIBRARY_PATH, dirname(swiftShader)].filter(Boolean);
  yield { VK_ICD_FILENAMES: swiftShader, LD_LIBRARY_PATH: libraries.join(delimiter) };
}

/** Finds the environment variables that select a driver which passes `probe.mjs`, if there is one. */
export function findDriver() {
  // Mesa's layer for choosing a display's GPU prints errors where there is no desktop session.
  const quiet = process.env.XDG_RUNTIME_DIR ? {} : { NODEVICE_SELECT: "1" };
  for (const choice of driverChoices()) {
    const options = { env: { ...process.env, ...choice }, stdio: "ignore", timeout: 120_000 };
    if (spawnSync(process.execPath, [join(root, "tests/support/probe.mjs")], options).status === 0)
      return { ...quiet, ...choice };
  }
}

export const NO_DRIVER = process.env.VK_ICD_FILENAMES
  ? `a sound Vulkan driver: ${process.env.VK_ICD_FILENAMES}, named in VK_ICD_FILENAMES, does not start or cuts loops short`
  : "a sound Vulkan driver: a GPU's, a recent lavapipe named in VK_ICD_FILENAMES, or the one in Debian's package chromium";
