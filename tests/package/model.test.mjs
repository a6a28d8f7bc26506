import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { runModel } from "../host/model.mjs";
import { open } from "./device.mjs";

const { webcl, gpuDevice } = await open();
const [gpu, cpu] = webcl.getPlatforms()[0].getDevices();

describe("random calls match a model of memory", () => {
  after(() => gpuDevice.destroy());
  for (const [name, devices] of Object.entries({
    GPU: [gpu],
    CPU: [cpu],
    "GPU and CPU together": [gpu, cpu],
  })) {
    it(`on the ${name}`, async () => {
      for (let seed = 0; seed < Number(process.env.SEEDS ?? 12); seed++) {
        const counts = await runModel(webcl, devices, seed, 500);
        assert.ok(
          Object.values(counts).every((count) => count > 30),
          JSON.stringify(counts),
        );
      }
    });
  }
});
