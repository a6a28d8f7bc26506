//! `test`, and with it the project's self-checking kernels.

use crate::{Folder, Ran};
use serde_json::json;
use std::path::Path;
use std::process::Command;
use webcl_shaders::Summary;

fn cases_command(line: &str) -> Command {
    let mut command = Folder::with(&[]).command(line);
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases"));
    command
}

fn run_cases(line: &str) -> Ran {
    Ran::from(&mut cases_command(line))
}

fn assert_all_passed(ran: Ran) {
    let output = ran.exits(0);
    assert!(output.ends_with(" passed, 0 failed, 0 skipped\n"), "{output}");
}

fn all_cases_pass(flags: &str) {
    assert_all_passed(run_cases(&format!("test . {flags}")));
}

/// Gives what became of the cases' shaders on their way to Direct3D 12 and Metal.
fn all_cases_pass_with_sound_shaders(flags: &str) -> Summary {
    let shaders = Folder::with(&[]);
    let mut command = cases_command(&format!("test . {flags} --emit"));
    assert_all_passed(Ran::from(command.arg(shaders.path(""))));
    let summary = webcl_shaders::check_folder(&shaders.path("")).unwrap();
    assert!(summary.faults.is_empty(), "{}", summary.faults.join("\n"));
    summary
}

#[test]
fn cases_pass() {
    let Summary { shaders, as_hlsl, as_msl, .. } = all_cases_pass_with_sound_shaders("--device gpu");
    assert!(2 * as_hlsl.min(as_msl) > shaders, "{as_hlsl} and {as_msl} of {shaders}");
}

/// This is also the plain run of the cases on the CPU device.
#[test]
fn the_self_test_says_why_it_has_no_gpu_and_runs_every_case_and_a_benchmark() {
    let count = run_cases("test . --json-plan").json(0).as_array().unwrap().len();
    let elsewhere = Folder::with(&[]);
    let report = Ran::from(elsewhere.command("selftest").env("WGPU_BACKEND", "webgpu")).exits(0);
    let lines: Vec<_> = report.lines().collect();
    let [_, _, gpu, device, counts, measures @ ..] = &lines[..] else { panic!("{report}") };
    assert!(gpu.starts_with("GPU: ") && gpu.contains("no GPU adapter was found"), "{report}");
    assert!(device.starts_with("Device: ") && device.contains("no driver needed"), "{report}");
    assert_eq!(*counts, format!("{count} passed, 0 failed, 0 skipped"));
    let rate = |line: &&str| line.split(": ").nth(1)?.split(' ').next()?.parse::<f64>().ok();
    assert_eq!(measures.iter().filter_map(rate).filter(|&rate| rate > 0.0).count(), 4, "{report}");
}

#[test]
fn cases_pass_on_the_cpu_with_guards_proved_at_launch() {
    all_cases_pass("--device cpu --adjacent --eager");
}

#[test]
fn cases_pass_with_guards_proved_at_launch() {
    all_cases_pass("--device gpu --adjacent --eager");
}

#[test]
fn cases_pass_with_wgpus_checks() {
    all_cases_pass("--device gpu --wgpu-checks");
}

#[test]
fn cases_pass_with_adjacent_buffers() {
    all_cases_pass("--device gpu --adjacent");
}

#[test]
fn cases_pass_within_webgpus_defaults() {
    let Summary { shaders, as_hlsl, as_msl, .. } = all_cases_pass_with_sound_shaders("--portable");
    assert!(shaders > 0 && [as_hlsl, as_msl] == [shaders; 2], "{as_hlsl} and {as_msl} of {shaders}");
}

#[test]
fn cases_pass_with_their_arrays_in_a_buffer() {
    all_cases_pass("--portable --spill");
}

/// The long cases are left out, since each of their iterations would take a dispatch.
#[test]
fn cases_pass_when_suspended_at_every_chance() {
    let cases = "language guards collectives/sub-group-control-flow.cl collectives/sub-group-open-loop.cl";
    for flags in ["--device cpu", "--device gpu", "--portable"] {
        assert_all_passed(run_cases(&format!("test {cases} --suspend --budget inf {flags}")));
    }
}

/// Without its pass a case reads or writes wild memory, which on a software driver may end the process.
#[test]
fn cases_fail_without_the_pass_that_they_test() {
    for (flag, case) in [
        ("--no-guards", "global-read-is-zero"),
        ("--no-guards", "global-write-is-dropped"),
        ("--no-guards", "local-arrays-are-separate"),
        ("--no-guards", "private-array-ends-at-its-byte"),
        ("--no-zero-init", "local-memory-starts-zero"),
        ("--no-zero-init", "private-memory-starts-zero"),
    ] {
        let ran = run_cases(&format!("test --device gpu --adjacent {flag} guards/{case}.cl"));
        assert!(ran.status.is_none() || ran.stdout.contains(": argument "), "{case}: {ran:?}");
    }
}

const HALVE: &str = "kernel void k(global float3 *out, global const int *in) {
    out[get_global_id(0)] = (float3)(in[get_global_id(0)] / 2.f, INFINITY, NAN);
}";

fn halving(config: &str, expected: &str) -> String {
    format!(
        "/*!\n[config]\nkernel_name: k # default\nglobal_size: 2 0 0\n{config}\n[test]\nname: halves\n\
        arg_in: 1 buffer int[2] repeat 0x100000003\narg_out: 0 buffer float3[2] \\\n {expected}\n!*/\n{HALVE}"
    )
}

const RIGHT: &str = "repeat 1.5 inf nan";

#[test]
fn a_wrong_expected_value_fails() {
    let folder = Folder::with(&[]);
    for (expected, complaint) in [
        ("1.5 inf nan 1.25 inf nan", "halves: argument 0: [1].s0 is 1.5, not 1.25"),
        ("repeat 1 inf nan tolerance 0.001", "is 1.5, not 1.0"),
        ("repeat 1.5 -inf nan", "is inf, not -inf"),
        ("repeat nan inf nan", "is 1.5, not nan"),
        ("1.5 inf nan", "line 9: arg_out: expected 6 values, but found 3"),
    ] {
        folder.write("case.cl", halving("", expected));
        let output = folder.webcl("test case.cl").exits(1);
        assert!(
            output.contains(complaint) && output.ends_with("0 passed, 1 failed, 0 skipped\n"),
            "{output}"
        );
    }
}

#[test]
fn files_pass_fail_and_skip_as_configured() {
    let test = "[test]\nkernel_name: k\narg_in: 1 buffer int[1] 4\narg_out: 0 buffer float3[1] 2 inf nan\n";
    let folder = Folder::with(&[
        ("pass/plain.cl", &format!("/*! A documentation comment. */\n{}", halving("", RIGHT))),
        ("pass/saved-on-windows.cl", &format!("\u{feff}{}", halving("", RIGHT).replace('\n', "\r\n"))),
        ("pass/tolerant.cl", &halving("", "repeat 0x1.800004p0 inf nan tolerance 2 ulp")),
        ("pass/meant-to-differ.cl", &halving("expect_test_fail: true", "repeat 0")),
        ("pass/meant-not-to-build.cl", &halving("expect_build_fail: true\nbuild_options: -D in=1", RIGHT)),
        ("pass/inline.program_test", &format!("{test}[program source]\n{HALVE}")),
        ("pass/apart.program_test", &format!("[config]\nprogram_source_file: halve.inc\n{test}")),
        ("pass/halve.inc", HALVE),
        ("fail/builds.cl", &halving("expect_build_fail: true", RIGHT)),
        ("fail/agrees.cl", &halving("expect_test_fail: true", RIGHT)),
        ("fail/misspelt.cl", &halving("globl_size: 1", RIGHT)),
        ("fail/unclosed.cl", &halving("", RIGHT).replace("!*/", "*/")),
        ("skip/sharing.cl", &halving("require_device_extensions: cl_khr_gl_sharing", RIGHT)),
        ("skip/later.cl", &halving("clc_version_min: 20", RIGHT)),
        ("skip/vendor.cl", &halving("device_regex: ^no such device$", RIGHT)),
        ("list.txt", "# Known to be wrong.\nfail/builds.cl\nagrees.cl: halves\n"),
    ]);
    assert!(
        folder
            .webcl("test pass --device gpu --emit shaders")
            .exits(0)
            .ends_with("7 passed, 0 failed, 0 skipped\n")
    );
    assert_eq!(folder.path("shaders").read_dir().unwrap().count(), 6);
    assert!(folder.webcl("test pass --share 2/3").exits(0).ends_with("2 passed, 0 failed, 0 skipped\n"));
    assert!(folder.webcl("test fail").exits(1).ends_with("0 passed, 4 failed, 0 skipped\n"));
    assert!(
        folder.webcl("test fail --except list.txt").exits(1).ends_with("0 passed, 2 failed, 2 skipped\n")
    );
    let skipped = folder.webcl("test skip").exits(0);
    for line in [
        "needs cl_khr_gl_sharing",
        "needs OpenCL C 2.0 or later",
        "needs a device",
        "0 passed, 0 failed, 3 skipped",
    ] {
        assert!(skipped.contains(line), "{skipped}");
    }
    folder.webcl("test shaders").fails(2, "has no .cl or .program_test files");
    folder.webcl("test nowhere").fails(2, "cannot read nowhere");
}

#[test]
fn the_plan_has_bytes_in_the_kernels_layout() {
    let folder = Folder::with(&[("case.cl", &halving("", "repeat 0 0 2"))]);
    let args = &folder.webcl("test --json-plan case.cl").json(0)[0]["launches"][0]["args"];
    assert_eq!(
        args[0],
        json!({ "index": 1, "kind": "buffer", "bytes": [3, 0, 0, 0, 3, 0, 0, 0], "expected": null })
    );
    assert_eq!(
        args[1]["expected"]["bytes"],
        json!([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 64, 0, 0, 0, 0].repeat(2))
    );
}
