#!/usr/bin/env python3
"""Runs a build of Khronos's OpenCL-CTS in its wimpy mode, with a process for each test, and prints a table.

It uses the first OpenCL device, so start it through `webcl exec`. It needs only Python, as GPU machines often do not
have Node.
"""

import argparse
import collections
import concurrent.futures
import fnmatch
import json
import os
import pathlib
import subprocess
import time
import typing

SUITES = """api basic buffers compiler computeinfo events mem_host_flags profiling multiple_device_context
    thread_dimensions atomics commonfns geometrics relationals select vectors integer_ops half printf contractions
    conversions math_brute_force images""".split()

# The suite's own quick list leaves these out.
EXHAUSTIVE = ["thread_dimensions/*/full_*", "integer_ops/*/long_*", "integer_ops/*/ulong_*", "integer_ops/*/int_*",
              "integer_ops/*/uint_*", "integer_ops/*/short_*", "integer_ops/*/ushort_*", "integer_ops/*/char_*",
              "integer_ops/*/uchar_*"]  # fmt: skip
# The one test of `conversions` has fewer parts than this, and takes the number of a first part and a count.
CONVERSIONS = 1050
SHARD = 50
OUTCOMES = ["pass", "fail", "timeout", "skip"]


class Test(typing.NamedTuple):
    suite: str
    program: pathlib.Path
    name: str

    def __str__(self) -> str:
        return f"{self.suite}/{self.program.name}/{self.name}"


def list_tests(build: pathlib.Path, suite: str) -> typing.Iterator[Test]:
    for program in sorted((build / "test_conformance" / suite).rglob("test_*")):
        if program.is_file() and os.access(program, os.X_OK):
            if suite == "conversions":
                yield from (Test(suite, program, f"{first} {SHARD}") for first in range(0, CONVERSIONS, SHARD))
                continue
            listed = subprocess.run([program, "--list"], capture_output=True, text=True).stdout
            yield from (Test(suite, program, line.strip()) for line in listed.splitlines() if line.startswith("\t"))


def run(test: Test, arguments: argparse.Namespace) -> dict[str, typing.Any]:
    log = arguments.logs / f"{test.program.name}.{test.name}.log"
    verdict = log.with_suffix(".json")
    verdict.unlink(missing_ok=True)
    variables = os.environ | {"CL_WIMPY_MODE": "1", "CL_CONFORMANCE_RESULTS_FILENAME": str(verdict)}
    command = [test.program, *test.name.split(), *arguments.options.split()]
    start = time.monotonic()
    with log.open("wb") as output:
        try:
            status = subprocess.run(
                command, cwd=test.program.parent, env=variables, stdout=output, stderr=output, timeout=arguments.timeout
            ).returncode
            # A program that applies to no device of this kind ends well, and writes no verdict.
            verdicts = json.loads(verdict.read_text())["results"].values() if verdict.exists() else []
            outcome = "fail" if status or "fail" in verdicts else "pass" if "pass" in verdicts else "skip"
        except subprocess.TimeoutExpired:
            outcome = "timeout"
    verdict.unlink(missing_ok=True)
    result = {"test": str(test), "outcome": outcome, "seconds": round(time.monotonic() - start, 1)}
    with (arguments.logs / "results.jsonl").open("a") as results:
        print(json.dumps(result), file=results)
    if outcome in ("fail", "timeout"):
        print(f"{outcome}: {test}", flush=True)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=pathlib.Path, help="the suite's CMake build folder")
    parser.add_argument("logs", type=pathlib.Path, help="a folder for each test's output, and for results.jsonl")
    parser.add_argument("patterns", nargs="*", default=SUITES, help="suites, or patterns such as 'api/*/min_max_*'")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=float, default=600, help="seconds for each test")
    parser.add_argument("--options", default="", help="more arguments for each program")
    parser.add_argument("--resume", action="store_true", help="leave out what results.jsonl has as passed or skipped")
    arguments = parser.parse_intermixed_args()
    arguments.logs = arguments.logs.resolve()
    arguments.logs.mkdir(parents=True, exist_ok=True)

    tests = {}
    for pattern in arguments.patterns:
        suite, _, rest = pattern.partition("/")
        for test in list_tests(arguments.build.resolve(), suite):
            is_exhaustive = any(fnmatch.fnmatch(str(test), exhaustive) for exhaustive in EXHAUSTIVE)
            if fnmatch.fnmatch(str(test), pattern) if rest else not is_exhaustive:
                tests[str(test)] = test

    outcomes = {}
    if arguments.resume:
        earlier = map(json.loads, (arguments.logs / "results.jsonl").read_text().splitlines())
        outcomes = {result["test"]: result["outcome"] for result in earlier}
    due = [test for name, test in tests.items() if outcomes.get(name) not in ("pass", "skip")]
    with concurrent.futures.ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes |= {result["test"]: result["outcome"] for result in pool.map(lambda test: run(test, arguments), due)}

    counts = collections.defaultdict(collections.Counter)
    for name, test in tests.items():
        counts[test.suite][outcomes[name]] += 1
    counts["all"] = sum(counts.values(), collections.Counter())
    print(f"{'':26}" + "".join(f"{outcome:>8}" for outcome in OUTCOMES))
    for suite, count in counts.items():
        print(f"{suite:26}" + "".join(f"{count[outcome]:8}" for outcome in OUTCOMES))
    raise SystemExit(counts["all"]["fail"] + counts["all"]["timeout"] > 0)


if __name__ == "__main__":
    main()
