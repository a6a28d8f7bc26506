//! `check`, `translate` and `devices`, and failures that all commands share.

use crate::{Folder, Ran};
use serde_json::json;

fn folder() -> Folder {
    Folder::with(&[
        ("good.cl", "kernel void good(global int *out) { *out = 1; }"),
        ("bad.cl", "kernel void bad(global int *out) {\n    *out = ;\n}"),
        ("needs.cl", "#include <value.h>\nconstant char text[] = TEXT; constant int value = VALUE;"),
        ("headers/value.h", "#define VALUE 1"),
        ("jump.cl", "kernel void jump(global int *out) { goto end; end: *out = 1; }"),
        (
            "two.cl",
            "kernel void first(global float4 *out, local float *tile) { tile[1] = out->x; out->y = tile[(int)out->z]; }
            __attribute__((reqd_work_group_size(4, 2, 1))) kernel void second(uchar n) {}",
        ),
    ])
}

#[test]
fn check_exits_0_for_valid_1_for_invalid_and_2_for_a_wrong_call() {
    let folder = folder();
    assert_eq!(folder.webcl("check good.cl jump.cl").exits(0), "");
    folder.webcl("check bad.cl good.cl").fails(1, "bad.cl:2:12");
    folder.webcl("check --strict jump.cl").fails(1, "goto");
    folder.webcl("check needs.cl").fails(1, "value.h");
    folder.webcl(r#"check -I headers -DTEXT="a" needs.cl"#).exits(0);
    folder.webcl("check missing.cl").fails(2, "cannot read missing.cl");
    folder.webcl("check headers").fails(2, "cannot read headers");
    folder.webcl("check good.cl --options -frobnicate").fails(2, "-frobnicate");
    folder.webcl("check good.cl -D 1").fails(2, "macro name");
    folder.webcl("check").fails(2, "FILE");
}

#[test]
fn check_gives_diagnostics_as_json() {
    let files = &folder().webcl("check --json good.cl bad.cl").json(1)["files"];
    assert_eq!(files[0], json!({ "file": "good.cl", "valid": true, "diagnostics": [] }));
    let first = &files[1]["diagnostics"][0];
    assert_eq!(json!([files[1]["valid"], first["severity"], first["line"]]), json!([false, "error", 2]));
}

#[test]
fn translate_gives_every_kernel_or_the_one_named() {
    let folder = folder();
    assert_eq!(folder.webcl("translate two.cl").exits(0).matches("@compute").count(), 2);
    assert_eq!(folder.webcl("translate two.cl --kernel second").exits(0).matches("@compute").count(), 1);
    folder.webcl("translate bad.cl").fails(1, "bad.cl:2:12");
    folder.webcl("translate two.cl --kernel third").fails(2, "first, second");
    folder.webcl("translate two.cl --kernel second --local 8").fails(2, "requires the local size");
    folder.webcl("translate two.cl --local 0").fails(2, "positive");
    folder.webcl("translate two.cl --local-arg out=4").fails(2, "no __local argument called `out`");
}

#[test]
fn translate_gives_arguments_and_layouts_as_json() {
    let folder = folder();
    let kernels = &folder.webcl("translate two.cl --json --local 8,8 --local-arg tile=48").json(0)["kernels"];
    let out = json!({
        "name": "out", "typeName": "float4", "addressQualifier": "global", "accessQualifier": "none",
        "kind": "buffer", "scalar": "float", "lanes": 4, "size": 16,
    });
    assert_eq!(kernels[0]["args"][0], out);
    assert_eq!(kernels[0]["layout"]["localSize"], json!([8, 8, 1]));
    assert_eq!(kernels[0]["layout"]["localArgs"], json!([{ "arg": 1, "bytes": 48 }]));
    assert_eq!(kernels[1]["layout"]["localSize"], json!([4, 2, 1]));
    assert_eq!(folder.webcl("translate bad.cl --json").json(1)["kernels"], json!([]));
}

#[test]
fn translate_packs_buffers_and_takes_formats_and_uneven_groups() {
    let source =
        "kernel void k(global int *out, global const int *a, constant int *b, read_only image2d_t src) {
                      out[get_global_id(0)] = *a + *b + read_imageui(src, (int2)(0)).x;
                  }";
    let folder = Folder::with(&[("k.cl", source)]);
    let layout =
        |flags| folder.webcl(&format!("translate k.cl --json{flags}")).json(0)["kernels"][0]["layout"].take();
    let [plain, packed, uneven, formatted] =
        ["", " --max-storage-buffers 3", " --uneven", " --image-format src=r,unsigned_int8"].map(layout);
    assert_eq!([&plain["version"], &packed["version"], &uneven["version"]], [1, 2, 2]);
    assert_eq!(packed["bindings"][2]["content"], "packed");
    assert_eq!(packed["bindings"][2]["args"], json!([1, 2]));
    assert!(uneven.to_string().contains("globalSize"));
    assert!(plain.to_string().contains("channelOrder") && !formatted.to_string().contains("channelOrder"));
    folder.webcl("translate k.cl --max-storage-buffers 0").fails(1, "needs 1 storage bindings");
    folder.webcl("translate k.cl --image-format a=R,FLOAT").fails(2, "no image argument called `a`");
    folder.webcl("translate k.cl --image-format src=RGBA").fails(2, "a channel type");
}

#[test]
fn devices_lists_an_adapter() {
    assert!(folder().webcl("devices").exits(0).starts_with("0: "));
}

#[test]
fn a_missing_device_is_named() {
    let folder = folder();
    for line in ["test good.cl --device gpu", "run good.cl --device gpu --global 1 out=0"] {
        Ran::from(folder.command(line).env("WGPU_BACKEND", "webgpu")).fails(1, "no GPU adapter was found");
    }
    let fallback = Ran::from(folder.command("run good.cl --global 1 out=0").env("WGPU_BACKEND", "webgpu"));
    fallback.fails(0, "runs on the CPU device");
    folder.webcl("test good.cl --adapter 99").fails(1, "no adapter 99");
}

#[test]
fn closed_output_is_a_quiet_failure() {
    let folder = folder();
    for line in ["translate good.cl", "check --json good.cl", "test good.cl", "run good.cl --global 1 out=0"]
    {
        let (_, writer) = std::io::pipe().unwrap();
        Ran::from(folder.command(line).stdout(writer)).exits(1);
    }
}

#[test]
fn the_macros_of_extensions_are_defined_unless_strict_leaves_that_to_the_host() {
    let source = "#if !defined cl_khr_fp64 || !defined cl_khr_fp16 || defined cl_khr_int64_base_atomics
                  #error
                  #endif
                  kernel void k(global int *out) { const int HALF_MAX = 3; *out = HALF_MAX; }";
    let folder = Folder::with(&[("k.cl", source)]);
    let run = |line| folder.webcl(line);
    run("check k.cl").exits(0);
    run("translate k.cl").exits(0);
    run("check --strict k.cl").exits(1);
    run("check --strict --extension cl_khr_fp64 --extension cl_khr_fp16 k.cl").exits(0);
}
