// An exported sketch gives the playground's result: as a page, in Node, and from C on a native OpenCL driver.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { unzipSync } from "fflate";
import { root } from "../../support/tools.mjs";
import { button, cells, downloaded, open, pick, pixels, text } from "./chromium.mjs";

const scratch = mkdtempSync(join(tmpdir(), "webcl-exports-"));
after(() => rmSync(scratch, { recursive: true }));
mkdirSync(join(scratch, "node_modules"));
symlinkSync(root, join(scratch, "node_modules/webcl-wgpu"), "junction");

const AWKWARD = `</script><!-- */ \`\${1}\` "\\ ??/ $& é`;
const SKETCH = {
  name: AWKWARD,
  options: "-D N=2 -D UNUSED=</script>??/`$&",
  source: `// ${AWKWARD}
    typedef struct { char tag; float scale; } P;
    kernel void gather(global const short *in, global int *sum, local int *room, P p, long big, float3 v, int i) {
      room[get_local_id(0)] = in[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      sum[get_global_id(0)] += room[1 - get_local_id(0)] * p.scale + p.tag + (big & 3) + isinf(v.z) + signbit(v.x) + i * N;
    }
    kernel void look(global int *sum, read_only image2d_t in, sampler_t s, int r) {
      sum[get_global_id(0)] += r * read_imageui(in, s, (int2)(get_global_id(0), 0)).y;
    }`,
  rounds: "2",
  steps: [
    {
      kernel: "gather",
      local: "2",
      repeats: "2",
      args: [
        { name: "in", buffer: AWKWARD },
        { name: "sum", buffer: "int" },
        {
          name: "p",
          members: [
            { name: "tag", value: "-1" },
            { name: "scale", value: "10" },
          ],
        },
        { name: "big", value: "9007199254740993" },
        { name: "v", value: "-0, nan, inf" },
        { name: "i", from: "repeat" },
      ],
    },
    {
      kernel: "look",
      global: "4",
      args: [
        { name: "sum", buffer: "int" },
        { name: "r", from: "round" },
      ],
    },
  ],
  buffers: [
    { name: AWKWARD, fill: "values", values: "1 2 3 4" },
    { name: "in", fill: "range", length: "2 x 1" },
  ],
};
// Four launches each add ten times the neighbour and 2, and the second repeats add N. The image's greens are 1 and 5.
const EXPECTED = [2, 1, 4, 3].map((neighbour, at) => 4 * (10 * neighbour + 2) + 2 * 2 + (at === 0 ? 1 : 5));

async function exported(page, title) {
  await button(page, "Export").click();
  return downloaded(page, () => page.getByRole("button", { name: title }).click());
}

async function openExportedPage(page) {
  const path = join(scratch, "page.html");
  writeFileSync(path, await exported(page, "Standalone page"));
  const alone = await page.context().newPage();
  await alone.goto(pathToFileURL(path).href);
  await alone.waitForSelector("#picture:not([hidden]), #numbers:not(:empty), #problem:not(:empty)");
  assert.equal(await text(alone, "#problem"), "");
  return alone;
}

/** Unpacks a host, runs the commands there, and gives the buffer that it saves. */
function runHost(archive, ...commands) {
  const cwd = mkdtempSync(join(scratch, "host-"));
  for (const [name, bytes] of Object.entries(unzipSync(archive))) writeFileSync(join(cwd, name), bytes);
  for (const [command, ...args] of commands) execFileSync(command, args, { cwd });
  return [...new Int32Array(Uint8Array.from(readFileSync(join(cwd, "int_2.out.bin"))).buffer)];
}

describe("the playground's exports", () => {
  it("give the same numbers, and keep the user's text as text", async (t) => {
    const page = await open(t, SKETCH);
    assert.deepEqual([await text(page, "#problem"), await cells(page)], ["", EXPECTED]);
    assert.deepEqual(
      runHost(await exported(page, "JavaScript host"), [process.execPath, "host.mjs"]),
      EXPECTED,
    );
    const compile = ["cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "host.c", "-lOpenCL", "-o", "host"];
    assert.deepEqual(runHost(await exported(page, "C host"), compile, ["./host"]), EXPECTED);
    const alone = await openExportedPage(page);
    assert.deepEqual(
      [await text(alone, "h1"), await text(alone, "#numbers")],
      [AWKWARD, EXPECTED.join("\n")],
    );
  });

  it("give a page with the same picture", async (t) => {
    const page = await open(t);
    await pick(page, "Image filter");
    assert.ok((await pixels(await openExportedPage(page))).equals(await pixels(page)));
  });
});
