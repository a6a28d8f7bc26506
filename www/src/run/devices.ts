// Opens the GPU and the CPU device.

import { type InitOptions, init, type WebCL, type WebCLDevice } from "webcl-wgpu";
import { Timer } from "./timer.js";

export interface Devices {
  webcl: WebCL;
  cpu: WebCLDevice;
  gpu?: WebCLDevice;
  /** This is present if the GPU tells its own times. */
  timer?: Timer;
}

export async function openDevices(options: InitOptions): Promise<Devices> {
  // A launch that is timed must have its best code.
  const webcl = await init({ gpu: navigator.gpu ?? null, background: false, onFinding() {}, ...options });
  webcl.enableExtension("KHR_fp16");
  const all = webcl.getPlatforms().flatMap((platform) => platform.getDevices());
  const cpu = all.find((device) => !device.getGPUDevice()) as WebCLDevice;
  const found = all.find((device) => device !== cpu);
  const device = found?.getGPUDevice();
  return {
    webcl,
    cpu,
    gpu: found,
    timer: device?.features.has("timestamp-query") ? new Timer(device) : undefined,
  };
}
