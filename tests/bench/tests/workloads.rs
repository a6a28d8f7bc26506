//! Runs the benchmark as its users do, without timing.

use std::path::{Path, PathBuf};
use std::process::Command;
use webcl_bench::{Folder, Precision, Size};
use webcl_reference::{Driver, Loaded};

/// Gives the exit code, then all that was printed.
fn bench(args: &[&str], folder: Option<&Path>) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_webcl-bench"));
    command.args(["--check", "--size=small"]).args(args).args(folder);
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn folder_with(name: &str, files: &[(&str, &[u8])]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    for (file, bytes) in files {
        webcl_bench::save(&folder, file, bytes).unwrap();
    }
    folder
}

#[test]
fn every_workload_gives_the_native_drivers_results() {
    let (code, text) = bench(&["--portable"], None);
    assert_eq!((code, text.matches("agrees").count()), (0, 26 * 3 + 14), "{text}");
}

#[test]
fn a_trial_runs_in_place_of_either_shader_and_a_wrong_one_fails() {
    let wrong = include_str!("../workloads/kernels/saxpy.wgsl").replace("args.a", "(args.a + 0.01)");
    let folder = folder_with("trials", &[("saxpy.wrong.wgsl", wrong.as_bytes())]);
    assert_eq!(bench(&["saxpy", "--emit"], Some(&folder)).0, 0);
    let (code, text) = bench(&["saxpy", "--try"], Some(&folder));
    assert_eq!(code, 1, "{text}");
    assert!(text.lines().any(|line| line.contains("saxpy.webcl") && line.contains("agrees")), "{text}");
    assert!(text.contains("error: saxpy.wrong (twin): wrong result in buffer 2"), "{text}");
}

#[test]
fn launches_of_another_folder_share_their_buffers() {
    let workloads = br#"{ "chain": { "source": "two.cl", "options": "-D FACTOR=3", "small": {
        "kernel": "scale", "global": [4],
        "args": [{ "buffer": "uchar", "count": 4, "fill": { "file": "in.bin" }, "name": "x" }],
        "then": [{ "kernel": "widen", "global": [4], "local": [2],
                   "args": [{ "use": "x" }, { "buffer": "short", "count": 4, "fill": "ramp", "output": true }] }]
    } } }"#;
    let source = b"kernel void scale(global uchar *x) { x[get_global_id(0)] *= FACTOR; }
        kernel void widen(global uchar *x, global short *y) { y[get_global_id(0)] += x[get_global_id(0)]; }";
    let folder =
        folder_with("chain", &[("workloads.json", workloads), ("two.cl", source), ("in.bin", &[1, 2, 3, 4])]);
    let (code, text) = bench(&["--workloads"], Some(&folder));
    assert_eq!((code, text.matches("agrees").count()), (0, 2), "{text}");

    let exported = folder.join("exported");
    let mut export = Command::new(env!("CARGO_BIN_EXE_webcl-bench"));
    assert!(export.arg("export").arg(&exported).arg("--workloads").arg(&folder).status().unwrap().success());
    assert_eq!(std::fs::read(exported.join("chain.1.out")).unwrap(), [3, 0, 7, 0, 11, 0, 15, 0]);
}

#[test]
fn loops_count_swap_buffers_and_run_in_either_precision() {
    let workloads = br#"{ "digits": { "double": "-D REAL=double", "source": "digits.cl", "small": {
        "global": [1], "args": [{ "buffer": "float", "count": 1, "fill": { "values": [0.5] } },
            { "buffer": "float", "count": 1, "fill": "zeros", "name": "a" }, { "scalar": "int", "value": 0 }],
        "then": [
            { "global": [1], "args": [{ "use": "a" },
                { "buffer": "float", "count": 1, "fill": "zeros", "name": "b", "output": true }, { "scalar": "int", "value": 0 }] },
            { "for": "i", "from": 2, "to": 4, "do": [
                { "for": "j", "from": "i", "to": 2, "times": 0.5, "swap": ["a", "b"], "do": [
                    { "global": [1], "args": [{ "use": "b" }, { "use": "a" }, { "scalar": "int", "value": "j" }] }] }] }]
    } } }"#;
    let source = b"#ifndef REAL\n#define REAL float\n#endif
        kernel void digits(global REAL *from, global REAL *to, int digit) { *to = *from * 10 + digit; }";
    let root = folder_with("loops", &[("workloads.json", workloads), ("digits.cl", source)]);
    let folder = Folder::open(Some(&root)).unwrap();
    let native = Driver::open().unwrap();
    let result = |precision| {
        let job = folder.workload("digits", Size::Small, precision).unwrap().job;
        native.load(&job).unwrap().results(&job).unwrap().concat()
    };
    assert_eq!(result(Precision::AsWritten), 502_342f32.to_le_bytes());
    assert_eq!(result(Precision::Double), 502_342f64.to_le_bytes());
}

#[test]
fn the_means_and_ratios_follow_from_the_saved_times() {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("times.json");
    let mut command = Command::new(env!("CARGO_BIN_EXE_webcl-bench"));
    command.args([
        "hash64",
        "waves",
        "--size=small",
        "--unguarded",
        "--batch=1",
        "--warm-up=1",
        "--batches=1",
        "--json",
    ]);
    let text = String::from_utf8(command.arg(&file).output().unwrap().stdout).unwrap();
    let saved: serde_json::Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let ratios = |column: &str, to: &str| {
        let ms =
            |row: usize, column: &str| saved["workloads"][row]["columns"][column]["ms"].as_f64().unwrap();
        [0, 1].map(|row| ms(row, column) / ms(row, to))
    };
    let assert_shows = |title: &str, value: f64| {
        let line = text.lines().find(|line| line.contains(title)).unwrap_or_default();
        assert!(line.contains(&format!("**{value:.2}**")), "{title} should be {value}:\n{text}");
    };
    for [waves, hash64] in [ratios("webcl", "opencl"), ratios("webcl", "unguarded")] {
        assert_shows("Geometric mean of 1", hash64);
        assert_shows("Geometric mean of 2", (waves * hash64).sqrt());
        assert_shows("Worst of 2", waves.max(hash64));
    }
}

#[test]
fn an_unknown_name_is_refused() {
    let (code, text) = bench(&["nonesuch"], None);
    assert!(code == 2 && text.contains("no workload matches `nonesuch`; there are saxpy, "), "{text}");
}
