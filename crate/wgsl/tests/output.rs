//! The WGSL that kernels become. naga checks every shader here; `tests/cases` runs such shaders, and
//! hands them to Tint.

use naga::valid::Capabilities;
use webcl_ir::Diagnostic;
use webcl_passes::{Safety, Variant};
use webcl_wgsl::{Shader, Target, generate};

const BROWSER: Target = Target { is_browser: true, ..Target::WEBGPU };

fn try_translate(source: &str, local_size: [u32; 3]) -> Result<Shader, Diagnostic> {
    translate_for(&Target::WEBGPU, source, local_size)
}

fn translate_for(target: &Target, source: &str, local_size: [u32; 3]) -> Result<Shader, Diagnostic> {
    let compiled = webcl_front::compile("test.cl", source.as_bytes(), &Default::default(), &|_| None);
    let module = compiled.module.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics));
    let kernel = &module.kernels[0];
    let shader = generate(&module, kernel, &Variant::plain(kernel, local_size), target, Safety::FULL)?;
    let parsed = webcl_shaders::Shader::parse(&shader.wgsl, Capabilities::default()).unwrap();
    webcl_shaders::limits::check(&shader.wgsl, &parsed.module).unwrap();
    Ok(shader)
}

fn wgsl(source: &str) -> String {
    try_translate(source, [64, 1, 1]).unwrap().wgsl
}

#[test]
fn a_simple_kernel_keeps_its_names() {
    insta::assert_snapshot!(wgsl(
        "kernel void scale(global float4 *points, global const float *weights, float gain, int count) {
             int id = get_global_id(0);
             if (id >= count) return;
             float weight = weights[id] * gain;
             points[id] *= weight;
         }"
    ));
}

#[test]
fn a_float_that_is_constant_in_each_part_of_a_large_group_is_opaque() {
    for use_of_it in ["for (int j = 0; j < n; j++) z *= k;", "if (n > 3) z = out[id + n]; z *= k;"] {
        let source = format!(
            "kernel void test(global float *out, float k, int n) {{
                 uint id = get_local_id(0);
                 float z = id / 256;
                 {use_of_it}
                 out[id] = z;
             }}"
        );
        let wgsl = try_translate(&source, [512, 1, 1]).unwrap().wgsl;
        assert!(!wgsl.contains("= 0.0f;") && !wgsl.contains("= 1.0f;"), "{wgsl}");
    }
}

#[test]
fn a_pure_function_stays_a_function() {
    insta::assert_snapshot!(wgsl(
        "uint scramble(uint value) {
             if (value == 0) return 1;
             value = (value ^ value >> 16) * 0x45d9f3b;
             value = (value ^ value >> 15) * 0x2c1b3c6d;
             value = (value ^ value >> 13) * 0x297a2d39;
             return value & 1 ? 3 * value + 1 : value / 2;
         }
         kernel void twice(global uint *out) { out[get_global_id(0)] = scramble(scramble(get_global_id(0))); }"
    ));
}

#[test]
fn a_loop_with_no_bound_counts_its_work() {
    insta::assert_snapshot!(wgsl(
        "kernel void collatz(global uint *out) {
             uint steps = 0;
             for (uint value = get_global_id(0); value > 1; steps++) value = value & 1 ? 3 * value + 1 : value / 2;
             out[get_global_id(0)] = steps;
         }"
    ));
}

#[test]
fn a_return_before_a_barrier_becomes_a_flag() {
    insta::assert_snapshot!(wgsl(
        "kernel void reverse(global int *data, uint count) {
             local int tile[64];
             if (get_global_id(0) >= count) return;
             tile[get_local_id(0)] = data[get_global_id(0)];
             barrier(CLK_LOCAL_MEM_FENCE);
             data[get_global_id(0)] = tile[63 - get_local_id(0)];
         }"
    ));
}

#[test]
fn a_binding_has_the_widest_element_that_its_accesses_allow() {
    for (parameter, access, element) in [
        ("float4 *p", "p[i] = p[i + 1];", "vec4<f32>"),
        ("float4 *p", "p[i].x = p[i + 1].y;", "f32"),
        ("float3 *p", "p[i] = p[i + 1];", "f32"),
        ("float *p", "vstore4(vload4(i, p), i + 1, p);", "f32"),
        ("float *p", "p[i] = ((global int *)p)[i];", "u32"),
        ("long *p", "p[i]++;", "vec2<u32>"),
        ("uchar4 *p", "p[i] = p[i + 1];", "u32"),
        ("uchar *p", "p[i] = 1;", "atomic<u32>"),
        ("int *p", "atomic_min(p, i);", "atomic<i32>"),
        ("volatile float *p", "p[i] = 1.0f;", "atomic<u32>"),
    ] {
        let text = wgsl(&format!("kernel void test(global {parameter}, int i) {{ {access} }}"));
        assert!(text.contains(&format!("p: array<{element}>;")), "{parameter}: {access}\n{text}");
    }
}

#[test]
fn a_barrier_in_uniform_control_flow_needs_no_vote() {
    let votes = |bound: &str| {
        let body = format!(
            "for (int i = 0; i < ({bound} & 7); i++) {{ out[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); }}"
        );
        wgsl(&format!("kernel void test(global int *out, global int *in, int n) {{ {body} if (out[get_local_id(0)]) return; *out = 2; }}"))
            .contains("any_in_group")
    };
    assert_eq!(
        ["n", "in[get_group_id(0)]", "out[0]", "get_local_id(0)"].map(votes),
        [false, false, true, true]
    );
}

#[test]
fn invocations_vote_only_through_an_atomic() {
    let text = wgsl(
        "kernel void test(global int *out) {
             for (int i = 0; i < (get_local_id(0) & 7); i++) { out[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); }
         }",
    );
    assert!(
        text.contains("votes: atomic<u32>") && text.contains("if condition { atomicStore(&ballot.votes"),
        "{text}"
    );
}

#[test]
fn a_group_is_reshaped_or_folded_to_fit() {
    for (local_size, size) in [
        ([16, 16, 1], "16, 16, 1"),
        ([1, 1, 128], "128, 1, 1"),
        ([10, 10, 10], "250, 1, 1"),
        ([509, 1, 1], "255, 1, 1"),
    ] {
        let shader = try_translate(
            "kernel void test(global int *p) { p[get_local_id(2)] = get_global_id(0); }",
            local_size,
        )
        .unwrap();
        assert!(shader.wgsl.contains(&format!("@workgroup_size({size})")), "{}", shader.wgsl);
    }
}

#[test]
fn a_driver_sees_no_plain_sum_or_product() {
    let stored = |value: &str| {
        let text = wgsl(&format!("kernel void test(global float *p, float a, float b) {{ *p = {value}; }}"));
        text.split_once("p[0] = ").unwrap().1.split_once(';').unwrap().0.to_owned()
    };
    assert_eq!(stored("a + b"), "fma(args.a, one, args.b)");
    assert_eq!(stored("a - b"), "fma(args.b, minus_one, args.a)");
    assert_eq!(stored("a * 0.0f"), "fma(args.a, zero, minus_zero)");
    assert_eq!(stored("a * b + a * 3.0f"), "fma(args.a, args.b, opaque(fma(args.a, 3.0f, minus_zero)))");
}

#[test]
fn names_that_wgsl_cannot_take_are_changed() {
    let text = wgsl(
        "kernel void loop(global int *args, global int *__hidden, global int *größe, int $, int min) { *args = *__hidden + *größe + $ + min; }",
    );
    assert!(text.is_ascii() && text.contains("fn loop_(") && text.contains("args_1: array"), "{text}");
}

#[test]
fn what_cannot_run_is_refused_with_its_cause() {
    let loops = "for (int i = 0; i < n; i++) ".repeat(70);
    for (body, local_size, code) in [
        ("atom_inc((global long *)p);", 64, "unsupported-atomic"),
        ("float big[600000]; big[n] = 1; *p = big[n / 2];", 64, "private-memory-limit"),
        ("local float big[9000]; *p = big[n];", 64, "local-memory-limit"),
        ("*p = 1;", 2048, "group-size-limit"),
        (&format!("{loops} *p += 1;"), 64, "nesting-limit"),
    ] {
        let source = format!("kernel void test(global float *p, int n) {{ {body} }}");
        assert_eq!(
            try_translate(&source, [local_size, 1, 1]).map(|shader| shader.wgsl).map_err(|fault| fault.code),
            Err(code)
        );
    }
}

#[test]
fn long_switches_and_many_variables_stay_within_the_limits() {
    let cases =
        |each: fn(u32) -> String| format!("switch (n) {{ {} }}", (0..2500).map(each).collect::<String>());
    let arrays =
        "int a[900], b[900], c[900]; a[n] = b[n + 1] = c[n + 2] = 1; *p = a[p[0]] + b[p[1]] + c[p[2]];";
    for (body, local_size, spills) in [
        (&cases(|case| format!("case {case}: p[{case}] = n; break;"))[..], 64, false),
        (
            &cases(|case| format!("case {case}: {}", if case == 2400 { "*p = 1; break;" } else { ";" })),
            64,
            false,
        ),
        (
            "int s = 0;\n#pragma unroll\nfor (int i = 0; i < 625; i++) { int4 v = ((global int4 *)p)[i * n]; s += v.x * v.y - v.z * v.w; } *p = s;",
            64,
            false,
        ),
        (arrays, 64, true),
        ("int a[900]; a[n] = 1; *p = a[p[1]];", 64, false),
        ("int a[900]; a[n] = 1; *p = a[p[1]];", 1024, true),
    ] {
        let shader =
            try_translate(&format!("kernel void k(global int *p, int n) {{ {body} }}"), [local_size, 1, 1]);
        assert_eq!(shader.unwrap().layout.spill_bytes() > 0, spills, "{body}");
    }
}

#[test]
fn counted_loops_take_the_form_that_tint_knows_to_end() {
    let heading = |head: &str| {
        let wgsl = wgsl(&format!(
            "kernel void k(global int *p, int n) {{\n#pragma nounroll\nfor ({head}) p[i] = 1; }}"
        ));
        let line =
            wgsl.lines().map(str::trim).find(|line| line.starts_with("for") || line.starts_with("loop"));
        line.unwrap().split(" {").next().unwrap().to_owned()
    };
    assert_eq!(heading("int i = 0; i < (n & 15); i++"), "for (var i = 0; i < end; i++)");
    assert_eq!(heading("int i = 9; i >= 0; i--"), "for (var i = 9; i > -1; i--)");
    assert_eq!(
        heading("uint i = 3; i <= 40; i += 8"),
        "for (var iteration = 0u; iteration < 5u; iteration++)"
    );
    assert_eq!(heading("uint i = 3; i < 0xfffffffe; i += 0x40000000"), "loop");
}

#[test]
fn in_a_browser_every_loop_has_a_constant_bound() {
    let source = "uint first_match(uint x) {
            #pragma nounroll
            for (uint i = 0; i < 9; i++) if ((x * i + 7 >> i) % 5 == (x ^ i * i) % 3) return i * x + i / x;
            return 0;
        }
        kernel void k(global uint *p, uint n) {
            for (uint i = 0; i < n; i++) p[i] = first_match(p[i]);
            while (p[n]) n = p[n];
            *p = n;
        }";
    let wgsl = translate_for(&BROWSER, source, [64, 1, 1]).unwrap().wgsl;
    assert!(wgsl.contains(" < 9u; ") && wgsl.contains("allowed > 0u"), "{wgsl}");
    assert!(!wgsl.contains("loop {") && !wgsl.contains("< end"), "{wgsl}");
}

#[test]
fn a_browser_is_left_to_zero_workgroup_memory_but_not_what_is_spilled() {
    let source = "kernel void k(global int *p) { local int tile[64]; tile[p[0]] = 1; p[1] = tile[p[2]]; }";
    let zeroes = |target| translate_for(&target, source, [64, 1, 1]).unwrap().wgsl.contains("] = 0");
    assert!(zeroes(Target::WEBGPU) && zeroes(BROWSER.spilling_everything()));
    assert!(!zeroes(BROWSER));
}

#[test]
fn a_shared_clamp_keeps_its_alignment() {
    let wgsl = wgsl(
        "kernel void k(global float *p) {
             local float tile[256];
             tile[(int)p[0]] = p[1];
             barrier(CLK_LOCAL_MEM_FENCE);
             for (int i = 0; i < 4; i++) p[2] += tile[4 * get_local_id(0) + i];
         }",
    );
    assert!(wgsl.contains(">> 2u, 63u) * 4u"), "{wgsl}");
}
