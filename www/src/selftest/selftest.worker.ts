// Runs the cases and the benchmark away from the page. After a lost device, the page starts this worker again.

import { init, type WebCL } from "webcl-wgpu";
import packageUrl from "webcl-wgpu/webcl.wasm?url";
import instantiate, { read_case } from "../../files/wasm/webcl.js";
import filesUrl from "../../files/wasm/webcl_bg.wasm?url";
import { expose } from "../remote.js";
import type { Device } from "../sketch/sketch.js";
import { runBenchmark } from "./benchmark.js";
import { faultsOfCase, type Host } from "./case.js";

const FOLDER = "../../../tests/cases/";
const CASES = import.meta.glob<string>("../../../tests/cases/*/*.cl", {
  query: "?raw",
  import: "default",
  eager: true,
});

let opening: Promise<WebCL> | undefined;

async function open(device: Device): Promise<WebCL> {
  await instantiate({ module_or_path: filesUrl });
  const gpu = device === "gpu" ? undefined : null;
  const webcl = await init({ wasm: packageUrl, gpu, blocking: false, onPrintf() {} });
  for (const extension of ["KHR_fp16", "KHR_fp64"]) webcl.enableExtension(extension);
  return webcl;
}

/** The device of the first call holds for as long as the worker lives. */
async function withContext<Result>(device: Device, use: (host: Host) => Promise<Result>): Promise<Result> {
  opening ??= open(device);
  const webcl = await opening;
  const context = webcl.createContext(device === "gpu" ? webcl.DEVICE_TYPE_GPU : webcl.DEVICE_TYPE_CPU);
  try {
    return await use({ webcl, context, queue: context.createCommandQueue() });
  } finally {
    context.releaseAll();
  }
}

async function describe({ webcl, context }: Host): Promise<string[]> {
  const [device] = context.getInfo(webcl.CONTEXT_DEVICES);
  const gpu = device?.getGPUDevice();
  if (!gpu) return [`Device: the CPU device (threads: ${device?.getInfo(webcl.DEVICE_MAX_COMPUTE_UNITS)})`];
  const { vendor, architecture, device: name, description } = gpu.adapterInfo;
  const parts = [vendor, architecture, name, description].filter(Boolean);
  return [
    `Device: WebGPU (${parts.join("; ") || "the browser does not name it"})`,
    `Features in use: ${[...gpu.features].join(", ") || "none"}`,
  ];
}

const api = {
  names: (): string[] => Object.keys(CASES).map((path) => path.slice(FOLDER.length)),
  describe: (device: Device): Promise<string[]> => withContext(device, describe),
  runCase: (device: Device, name: string): Promise<string[]> =>
    withContext(device, (host) => faultsOfCase(host, read_case(name, CASES[FOLDER + name] as string))),
  runBenchmark: (device: Device): Promise<string[]> => withContext(device, runBenchmark),
};

export type Selftest = typeof api;
expose(api);
