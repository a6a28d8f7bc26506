// What the JavaScript API costs over plain WebGPU, on Dawn: tiny launches, large transfers, and memory.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { openDawn } from "../../support/dawn.mjs";
import { COUNTERS, openPackage, openPlain } from "./hosts.mjs";
import { timeInTurn } from "./timing.mjs";

const MB = 1 << 20;
const { values } = parseArgs({
  options: {
    launches: { type: "string", default: "10000" },
    megabytes: { type: "string", default: "256" },
    rounds: { type: "string", default: "5" },
    json: { type: "string" },
  },
});
const [launches, megabytes, rounds] = ["launches", "megabytes", "rounds"].map((name) => {
  assert.match(values[name], /^[1-9]\d*$/, `--${name} takes a positive whole number`);
  return Number(values[name]);
});

// These run while this process is small, because on Linux a child's peak starts at its parent's size.
const [plain, webcl] = ["plain", "package"].map((which) => {
  const args = [
    "--expose-gc",
    fileURLToPath(new URL("memory.mjs", import.meta.url)),
    which,
    launches,
    megabytes * MB,
  ];
  const printed = execFileSync(process.execPath, args, { encoding: "utf8" });
  return JSON.parse(printed.trim().split("\n").at(-1));
});

const gpu = openDawn();
const { device, description } = (await gpu.requestAdapter()).info;
const results = { version: 1, device: `${device}, ${description}`, times: [], memory: [] };
const hosts = [await openPlain(gpu, megabytes * MB, launches), await openPackage(gpu, megabytes * MB)];
console.log(`- Dawn: ${results.device}\n`);
console.log("| Task | WebGPU, ms | webcl, ms | ratio |\n| --- | ---: | ---: | ---: |");

async function time(name, task) {
  const [plain, webcl] = await timeInTurn(
    hosts.map((host) => () => task(host)),
    rounds,
  );
  results.times.push({ name, plain, webcl });
  console.log(`| ${name} | ${plain.toFixed(1)} | ${webcl.toFixed(1)} | ${(webcl / plain).toFixed(2)} |`);
}

const sums = new Map(hosts.map((host) => [host, 0]));
for (const changes of [false, true]) {
  await time(`${launches} launches${changes ? ", each with a new scalar" : ""}`, (host) => {
    sums.set(host, sums.get(host) + (changes ? (launches * (launches - 1)) / 2 : launches));
    return host.launch(launches, changes);
  });
}
const sent = new Uint32Array((megabytes * MB) / 4);
for (let index = 0; index < sent.length; index++) sent[index] = index + 1;
const received = new Uint32Array(sent.length);
await time(`Writing ${megabytes} MB`, (host) => host.write(sent));
await time(`Reading ${megabytes} MB`, (host) => host.read(received));
await time("The same, where WebGPU frees its staging buffer", (host) => host.read(received, false));

for (const host of hosts) {
  const counters = new Uint32Array(COUNTERS);
  await host.readCounters(counters);
  assert.deepEqual(counters, new Uint32Array(COUNTERS).fill(sums.get(host)), "launches were lost");
  await host.read(received.fill(0));
  assert.ok(Buffer.from(received.buffer).equals(Buffer.from(sent.buffer)), "a transfer changed the data");
}

console.log("\n| Memory beyond the user's buffers | WebGPU, MB | webcl, MB |\n| --- | ---: | ---: |");
for (const [name, key, floor] of [
  ["Resident, after one launch", "opened", plain.opened],
  ["Resident, at the peak", "peak", plain.opened],
  ["Resident, afterwards", "resting", plain.opened],
  ["WebGPU buffers, at the peak", "buffersPeak", 0],
  ["WebGPU buffers, afterwards", "buffersResting", 0],
]) {
  const row = { name, plain: (plain[key] - floor) / MB, webcl: (webcl[key] - floor) / MB };
  results.memory.push(row);
  console.log(`| ${name} | ${Math.round(row.plain)} | ${Math.round(row.webcl)} |`);
}
if (values.json) writeFileSync(values.json, `${JSON.stringify(results, null, 2)}\n`);
process.exit();
