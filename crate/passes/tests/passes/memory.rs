use crate::{count, run, run_with};
use webcl_passes::Passed;

#[test]
fn aggregates_splits_a_struct() {
    let run = run("typedef struct { int n; float2 v; } Pair;
                   kernel void test(global float *out) { Pair p; p.n = 2; p.v.y = 3.0f; *out = p.v.y * p.n; }");
    let change = run.show("aggregates");
    assert!(change.before.contains("@p") && !change.after.contains("@p"));
}

#[test]
fn aggregates_follows_pointers_and_unrolled_indices() {
    let result = run("void bump(int *p) { for (int i = 0; i < 4; i++) p[i] += i; }
                      kernel void test(global int *out, int x) { int a[4] = {x}; bump(a); *out = a[0] + a[3]; }")
    .result();
    assert!(!result.contains("private"), "{result}");
}

#[test]
fn aggregates_leaves_an_array_with_a_varying_index() {
    let result =
        run("kernel void test(global int *out, int i) { int a[4] = {i, 2, 3, 4}; *out = a[i]; }").result();
    assert!(result.contains("@a: private, 16 bytes"), "{result}");
}

#[test]
fn aggregates_reads_a_union_by_shifts() {
    let result = run("kernel void test(global int *out) { union { uint u; uchar b[4]; } w = {0x04030201}; *out = w.b[2]; }").result();
    assert!(result.contains("], 3 if"), "{result}");
}

#[test]
fn ssa_carries_a_variable_round_its_loop() {
    let run = run("kernel void test(global int *out, int n) { int x = 1; while (x < n) x *= 3; *out = x; }");
    let after = &run.show("ssa").after;
    assert!(!after.contains("get") && after.contains("loop 1 (%x."));
}

#[test]
fn pointers_with_one_object_leave_only_an_index() {
    let run = run("kernel void test(global float4 *v, int i) { v[i].z = 1.0f; }");
    assert!(run.show("pointers").after.contains("* 16 + 8], 1.0"));
}

#[test]
fn pointers_with_two_objects_switch_between_them() {
    let run = run("kernel void test(global int *a, global int *b, int which) { *(which ? a : b + 1) = 5; }");
    let after = &run.show("pointers").after;
    assert!(after.contains("switch") && after.contains("store @a") && after.contains("store @b"));
}

#[test]
fn pointers_from_integers_reach_only_exposed_objects() {
    let run = run(
        "kernel void test(global int *a, global int *b, uint step) { *(global int *)((size_t)a + step) = *b; }",
    );
    assert!(run.prepared.uses_addresses);
    assert_eq!((count(&run.result(), "store @a"), count(&run.result(), "store @b")), (1, 0));
}

#[test]
fn print_becomes_a_reservation_and_a_store() {
    let run = run(r#"kernel void test(int x) { printf("%d\n", x); }"#);
    let after = &run.show("print").after;
    assert!(after.contains("atomic.add [@printf_output], 2") && !after.contains("print("));
}

#[test]
fn a_struct_argument_is_copied_only_if_it_is_changed() {
    let source = |body| {
        format!(
            "typedef struct {{ int a[4]; }} S; kernel void test(global int *out, S s, int i) {{ {body} *out = s.a[i]; }}"
        )
    };
    assert!(run(&source("")).first("records").is_none());
    assert!(run(&source("s.a[1] = 2;")).first("records").is_some());
}

#[test]
fn tables_replace_an_array_of_constants() {
    let run = run(
        "kernel void test(global int *out, int i) { const short primes[] = {2, 3, 5}; *out = primes[i]; }",
    );
    let after = &run.show("tables").after;
    assert!(after.contains("@primes: constant") && !after.contains("store @primes"));
}

#[test]
fn tables_leave_an_array_whose_contents_change() {
    for change in ["if (i) a[1] = 9;", "*out = a[i]; a[1] = 9;", "a[i] = 9;", "a[1] = i;"] {
        let run = run(&format!(
            "kernel void test(global int *out, int i) {{ int a[] = {{2, 3, 5}}; {change} out[1] = a[i]; }}"
        ));
        assert!(run.first("tables").is_none(), "{change}");
    }
}

#[test]
fn accumulate_moves_an_update_in_place_out_of_its_loop() {
    let run = run(
        "kernel void test(global float *c, global float *a, int i, int n) { for (int k = 0; k < n; k++) c[i] += a[k]; }",
    );
    let after = &run.show("accumulate").after;
    let (before_loop, rest) = after.split_once("loop").unwrap();
    let (inside, after_loop) = rest.split_once("continue").unwrap();
    assert!(before_loop.contains("load @c") && !inside.contains("@c") && after_loop.contains("store @c"));
}

#[test]
fn accumulate_tests_a_guard_in_the_loop_only_if_the_value_is_seen_elsewhere() {
    for (body, is_tested) in [
        ("c[i] += a[k];", false),
        ("c[i] = c[i] * c[i] + a[k];", false),
        ("a[k] = c[i] += 3;", true),
        ("c[i] += 3; if (c[i] > 7) break;", true),
        ("n -= c[i]++;", true),
    ] {
        let run = run(&format!(
            "kernel void test(global int *c, global int *a, int i, int n) {{ for (int k = 0; k < n; k++) {{ {body} }} }}"
        ));
        assert!(run.first("accumulate").is_some(), "{body}");
        assert_eq!(run.result().contains("select"), is_tested, "{body}");
    }
}

#[test]
fn accumulate_leaves_memory_that_is_reached_another_way() {
    for body in [
        "c[i] += c[k];",
        "c[i] += c[n];",
        "c[i]++; barrier(CLK_GLOBAL_MEM_FENCE);",
        "c[i]++; atomic_inc(a);",
        "c[i]++; ((global char *)(c + i))[1] = 0;",
    ] {
        let run = run(&format!(
            "kernel void test(global int *c, global int *a, int i, int n) {{ for (int k = 0; k < n; k++) {{ {body} }} }}"
        ));
        assert!(run.first("accumulate").is_none(), "{body}");
    }
}

#[test]
fn other_formats_fold_away_before_a_helper_is_inlined() {
    let source = "
        float4 at(read_only image2d_t image, int x) { return read_imagef(image, (int2)(x, 0)); }
        kernel void test(read_only image2d_t a, read_only image2d_t b, global float4 *out) {
            *out = at(a, 0) + at(b, 1);
        }";
    // The first image holds RGBA floats, and the second one a single channel of them.
    let orders = std::cell::RefCell::new(vec![0x10b0, 0x10b5]);
    let run = run_with(source, |passed| {
        if let Passed::Image { format, .. } = passed {
            *format = orders.borrow_mut().pop().map(|order| (order, 0x10de));
        }
    });
    let inlined = &run.first("inline").unwrap().after;
    assert_eq!(inlined.matches("load").count(), 2, "{inlined}");
}

#[test]
fn a_known_image_format_leaves_only_its_own_code() {
    let source = "kernel void test(read_only image2d_t in, write_only image2d_t out, int2 at) { write_imagef(out, at, read_imagef(in, at)); }";
    let rgba_float = |passed: &mut Passed| {
        if let Passed::Image { format, .. } = passed {
            *format = Some((0x10b5, 0x10de));
        }
    };
    let result = run_with(source, rgba_float).result();
    assert!(
        !result.contains("call") && !result.contains("switch") && !result.contains("channel"),
        "{result}"
    );
}
