// Imports `.cl` files in Node, through the Rollup plugin, and runs them on a device that tells what compiled them.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { rollup } from "rollup";
import { deviceDescriptor } from "webcl-wgpu/kernels";
import webcl from "webcl-wgpu/rollup";
import { openDawn, readBack } from "../support/dawn.mjs";

const LAUNCHER = "webcl-wgpu/kernels";
let bundles = "";
let count = 0;

export async function bundleFile(input, options) {
  const plugins = [webcl({ declarations: false, ...options })];
  const build = await rollup({ input, plugins, external: [LAUNCHER], logLevel: "silent" });
  const { output } = await build.generate({ paths: { [LAUNCHER]: import.meta.resolve(LAUNCHER) } });
  return output[0].code;
}

export async function importFile(input, options) {
  const code = await bundleFile(input, options);
  bundles += code;
  // The comment keeps Node from giving a module that it has imported before.
  return import(`data:text/javascript,${encodeURIComponent(`${code}// ${count++}`)}`);
}

export async function importSource(source, options) {
  const folder = mkdtempSync(join(tmpdir(), "webcl-import-"));
  try {
    writeFileSync(join(folder, "kernels.cl"), source);
    return await importFile(join(folder, "kernels.cl"), options);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** An app's device. `compiled` counts the kernels' shaders that came from a bundle, and those from the full package. */
export async function openApp({ hasDefaultLimits = false } = {}) {
  const adapter = await openDawn().requestAdapter();
  const device = await adapter.requestDevice(hasDefaultLimits ? {} : deviceDescriptor(adapter));
  const compiled = { bundled: 0, full: 0 };
  const createShaderModule = device.createShaderModule.bind(device);
  device.createShaderModule = (descriptor) => {
    const isBundled = bundles.includes(JSON.stringify(descriptor.code));
    if (!descriptor.code.includes("fn repitch")) compiled[isBundled ? "bundled" : "full"]++;
    return createShaderModule(descriptor);
  };
  const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;

  return {
    device,
    compiled,
    buffer(data, usage = STORAGE | COPY_SRC | COPY_DST) {
      const buffer = device.createBuffer({ size: data.byteLength, usage });
      device.queue.writeBuffer(buffer, 0, data);
      return buffer;
    },
    /** Submits its copy at once, as an app's drawing would be. */
    async read(buffer, type = Int32Array) {
      const copy = (encoder, staging) => encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
      return [...new type(await readBack(device, buffer.size, copy))];
    },
    /** Gives the bytes of each row of a small texture with four bytes to a pixel. */
    async readTexture(texture) {
      const { width, height } = texture;
      const copy = (encoder, buffer) =>
        encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 256 }, [width, height]);
      const bytes = await readBack(device, 256 * height, copy);
      return Array.from({ length: height }, (_, y) => [...new Uint8Array(bytes, 256 * y, 4 * width)]);
    },
  };
}
