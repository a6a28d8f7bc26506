// Runs unmodified C and Python hosts on the installable client driver.

import assert from "node:assert/strict";
import { existsSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { findPyOpenCL } from "../support/system.mjs";
import { filesUnder, program, root } from "../support/tools.mjs";
import { host, runOnOurs, runPlain, scratch, succeeds } from "./support.mjs";

const OK = "ok\n";
const STANDARD_HOSTS = ["kernels", "memory", "images", "events", "programs", "threads", "growth"];

// This is overrun.c's program in format 1, which every later release must load.
const STORED_BINARY =
  "V0VCQ0xCSU4BAAAAKT+zSgIBP2tlcm5lbCB2b2lkIGsoZ2xvYmFsIGludCAqb3V0KSB7CiAgb3V0W2dldF9nbG9iYWxfaWQoMCldID0gNzsKfQAA";

for (const name of STANDARD_HOSTS) {
  test(`${name}.c expects what another driver does`, () => succeeds(runPlain([host(name)]), OK));
}

for (const device of ["gpu", "cpu"]) {
  const flags = [`--device=${device}`];

  for (const name of [...STANDARD_HOSTS, "errors", "overrun", "locks"]) {
    test(`${name}.c passes on the ${device}, and the driver prints nothing`, () => {
      const { stderr } = succeeds(runOnOurs(flags, [host(name)], { SMALL_STACKS: "1" }), OK);
      assert.equal(stderr, "");
    });
  }

  test(`a kernel's output on the ${device} comes between the host's lines`, () => {
    succeeds(runOnOurs(flags, [host("printing")]), "before\nkernel 7 1.000000,2.000000 %d\nok\n");
  });

  test(`the sanitizer on the ${device} reports each site once`, () => {
    const { stderr } = succeeds(runOnOurs([...flags, "--sanitize"], [host("overrun")]), OK);
    assert.equal(stderr.match(/out-of-range/g).length, 1);
    assert.match(stderr, /in a launch of `k`.*made a write of 4 bytes.*program\.cl:2:3/s);
  });

  test(`a binary of format 1 loads on the ${device}, with its guards`, () => {
    const file = join(scratch, "stored.bin");
    writeFileSync(file, Buffer.from(STORED_BINARY, "base64"));
    succeeds(runOnOurs(flags, [host("overrun"), file]), OK);
  });

  test(`a budget stops an endless kernel on the ${device}`, () => {
    const { stderr } = succeeds(runOnOurs([...flags, "--budget=0.3"], [host("endless"), "finish"]), OK);
    assert.match(stderr, /`k`.*budget/s);
  });

  for (const way of ["return", "threads", "callback", "release", "idle"]) {
    test(`a process exits while the ${device} is busy: ${way}`, () => {
      succeeds(runOnOurs(flags, [host("endless"), way]), OK);
    });
  }

  test(`constructors and exit handlers use the ${device}`, () => {
    succeeds(runOnOurs(flags, [host("late"), "callback"]), OK);
  });

  test(`WEBCL_DEVICE=${device} shows that device alone`, () => {
    succeeds(runOnOurs([], [host("devices")], { WEBCL_DEVICE: device }), `${device}\n${OK}`);
  });

  test(`a PyOpenCL script runs on the ${device}`, () => {
    succeeds(runOnOurs(flags, [findPyOpenCL(), join(root, "tests/capi/arrays.py")]), OK);
  });
}

test("both devices share a context", () => {
  const { stdout } = succeeds(runOnOurs([], [host("devices")]));
  assert.deepEqual(stdout.trim().split("\n").sort(), ["cpu", "gpu", "ok"]);
});

test("a wrong setting is named, and leaves no device", () => {
  for (const [name, value] of Object.entries({
    WEBCL_DEVICE: "tpu",
    WEBCL_BUDGET: "1,5",
    WEBCL_SANITIZE: "2",
  })) {
    const { status, stderr } = runOnOurs([], [host("devices")], { [name]: value });
    assert.equal(status, 1);
    assert.match(stderr, new RegExp(`${name} must be .*, not "${value}"\n.*clGetDeviceIDs.* is -1,`));
  }
});

test("the CPU device's code is cached, and a cache that is damaged or cannot be made does no harm", () => {
  const run = (variables) => succeeds(runOnOurs(["--device=cpu"], [host("kernels")], variables), OK);
  const folder = join(scratch, "cache");
  run({ XDG_CACHE_HOME: folder, WEBCL_NO_CACHE: "1" });
  assert.ok(!existsSync(folder));

  run({ XDG_CACHE_HOME: folder });
  const entries = filesUnder(folder, /\/[\w-]{43}$/);
  const identities = () => entries.map((file) => statSync(file).ino);
  const first = identities();
  assert.ok(entries.length > 0);
  run({ XDG_CACHE_HOME: folder });
  assert.deepEqual(identities(), first);

  for (const file of entries) truncateSync(file, 100);
  run({ XDG_CACHE_HOME: folder });
  run({ XDG_CACHE_HOME: entries[0] });
});

test("a comparison with another driver never takes ours", () => {
  const { status, stderr } = runOnOurs([], [program("webcl-bench"), "--check", "saxpy"]);
  assert.equal(status, 2);
  assert.match(stderr, /no native OpenCL driver was found/);
});

test("--log gives the cause of each failed call", () => {
  const { stderr } = succeeds(runOnOurs(["--device=cpu", "--log"], [host("errors")]), OK);
  assert.match(stderr, /webcl: error -8: a copy cannot overlap its own source\n/);
});

test("webcl exec passes on arguments and the exit status", () => {
  const { status, stdout } = runOnOurs([], ["sh", "-c", 'printf %s "$1"; exit 3', "sh", "--a $b"]);
  assert.deepEqual([status, stdout], [3, "--a $b"]);
  assert.match(runOnOurs([], ["no-such-program"]).stderr, /cannot run no-such-program/);
});
