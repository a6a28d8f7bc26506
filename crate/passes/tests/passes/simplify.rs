use crate::{count, run};

#[test]
fn inline_splices_a_function_that_takes_a_pointer() {
    let run = run("void put(global int *p, int v) { if (v < 0) return; *p = v; }
                   kernel void test(global int *out, int v) { put(out, v); }");
    let change = run.show("inline");
    assert!(change.before.contains("call put") && !change.after.contains("call"));
}

/// Returns a kernel that calls a large function with these arguments, forty times.
fn many_calls(body: &str, arguments: &str) -> String {
    let steps = "to[0] = to[0] * 31 + (to[0] >> 3);".repeat(150);
    let calls = format!("mix({arguments});").repeat(40);
    let source = format!(
        "void mix(int *to, int *from) {{ {steps} {body} }}
         kernel void test(global int *p) {{ int a[2] = {{p[0], p[1]}}; {calls} p[0] = a[0]; }}"
    );
    run(&source).result()
}

#[test]
fn outline_keeps_a_large_function_that_takes_pointers() {
    let result = many_calls("for (int i = 0; i < 9; i++) { to[0] ^= from[0]; }", "a, a + 1");
    assert_eq!((count(&result, "call mix"), count(&result, ", 31\n")), (40, 150));
}

#[test]
fn outline_leaves_overlapping_pointers_and_long_loops_to_be_inlined() {
    assert_eq!(count(&many_calls("to[0] ^= from[0];", "a, a"), "call"), 0);
    assert_eq!(count(&many_calls("while (to[0] & from[0]) to[0] *= 3;", "a, a + 1"), "call"), 0);
}

#[test]
fn unroll_weighs_byte_stores_to_buffers() {
    let run = run("kernel void test(global uchar *s, int j) { for (int r = 0; r < 8; r++)
        for (int i = 0; i < 16; i++) { j = (j + s[i]) & 15; uchar t = s[i]; s[i] = s[j]; s[j] = t; } }");
    assert_eq!(count(&run.result(), "store"), 2 * 16);
}

#[test]
fn inline_keeps_a_large_pure_function() {
    let steps = "x = x * 31 + (x >> 3);".repeat(8);
    let run = run(&format!(
        "int mix(int x) {{ {steps} return x; }} kernel void test(global int *p) {{ p[0] = mix(p[1]) + mix(p[2]); }}"
    ));
    assert_eq!(count(&run.result(), "call mix"), 2);
}

#[test]
fn fold_computes_constants_and_identities() {
    let run = run(
        "kernel void test(global int *out, int x) { int six = 2 * 3; *out = (x * 1 + six) + (x - x) + 1; }",
    );
    assert!(run.show("fold").after.contains(", 7\n"));
    assert_eq!(count(&run.result(), " add "), 1, "{}", run.result());
}

#[test]
fn fold_takes_a_known_branch() {
    let run = run("kernel void test(global int *out) { int n = 3; if (n > 2) *out = 11; else *out = 22; }");
    let after = &run.show("fold").after;
    assert!(after.contains("11") && !after.contains("22") && !after.contains("if"));
}

#[test]
fn fold_leaves_float_arithmetic_as_written() {
    let result = run(
        "kernel void test(global float *out, float x) { float y = (x + 0.0f) * 0.0f; *out = y + (x - x); }",
    )
    .result();
    assert_eq!(["fadd", "fmul", "fsub"].map(|op| count(&result, op)), [2, 1, 1]);
}

#[test]
fn cse_shares_an_expression() {
    let run = run("kernel void test(global int *out, int x, int y) { out[0] = x * y; out[1] = y * x; }");
    let change = run.show("cse");
    assert_eq!((count(&change.before, "mul"), count(&change.after, "mul")), (2, 1));
}

#[test]
fn cse_shares_a_load_only_while_its_memory_is_unchanged() {
    let result = run("kernel void test(global int *a, global int *b, int i) {
                          int x = a[0] + b[0];
                          b[i] = x;
                          b[1] = a[0] + b[0];
                      }")
    .result();
    assert_eq!((count(&result, "load @a"), count(&result, "load @b")), (1, 2));
}

#[test]
fn dce_removes_an_unused_sum_but_not_its_loop() {
    let run = run(
        "kernel void test(global int *out, int n) { int sum = 0; for (int i = 0; i < n; i++) sum += out[i]; }",
    );
    let change = run.show("dce");
    assert!(
        change.before.contains("load") && !change.after.contains("load") && change.after.contains("loop")
    );
}

#[test]
fn dce_keeps_an_atomic_whose_result_is_unused() {
    assert!(run("kernel void test(global int *p) { atomic_inc(p); }").result().contains("atomic.add"));
}

#[test]
fn unroll_replaces_a_constant_loop() {
    let run = run("kernel void test(global int *out) { for (int i = 0; i < 3; i++) out[i] = i; }");
    assert!(!run.show("unroll").after.contains("loop"));
    assert_eq!(count(&run.result(), "store"), 3);
}

#[test]
fn unroll_follows_a_counter_that_halves() {
    let result =
        run("kernel void test(global int *out) { for (uint i = get_local_size(0); i; i >>= 1) out[i] = 1; }")
            .result();
    assert_eq!((count(&result, "loop"), count(&result, "store")), (0, 7));
}

#[test]
fn unroll_partly_leaves_a_loop_for_the_remainder() {
    let run = run("kernel void test(global int *out, int n) {
                       int x = 1;
                       #pragma unroll 2
                       for (int i = 0; i < n; i++) x *= i;
                       *out = x;
                   }");
    let after = &run.show("unroll-partly").after;
    assert_eq!((count(after, ": loop"), count(after, "mul")), (2, 3));
}

#[test]
fn unroll_partly_needs_no_remainder_for_an_even_count() {
    let result =
        run("kernel void test(global int *out) { for (int i = 0; i < 800; i++) out[i] = i; }").result();
    assert_eq!((count(&result, ": loop"), count(&result, "store")), (1, 8));
}

#[test]
fn unroll_obeys_a_pragma_against_it() {
    let run = run(
        "kernel void test(global int *out) {\n#pragma unroll 1\nfor (int i = 0; i < 3; i++) out[i] = i; }",
    );
    assert!(run.first("unroll").is_none() && run.first("unroll-partly").is_none());
}

#[test]
fn hoist_moves_a_load_of_unwritten_memory_out_of_its_loop() {
    let run = run(
        "kernel void test(global int *out, global int *n) { for (int i = 0; i < *n; i++) out[i] = out[0]; }",
    );
    let (outside, inside) = run.show("hoist").after.split_once("loop").unwrap();
    assert!(outside.contains("load @n") && inside.contains("load @out"));
}

#[test]
fn only_a_product_in_the_same_expression_is_contracted() {
    let mads = |body: &str| {
        let source = format!("kernel void test(global float *out, float x, float y, float z) {{\n{body} }}");
        count(&run(&source).result(), "mad")
    };
    assert_eq!(["*out = x * y + z;", "*out -= x * y;", "*out = -(x * y) - z * z;"].map(mads), [1; 3]);
    let rounded = [
        "float p = x * y; *out = p + z;",
        "*out = (x *= y) + z;",
        "#pragma OPENCL FP_CONTRACT OFF\n*out = x * y + z;",
    ];
    assert_eq!(rounded.map(mads), [0; 3]);
}

#[test]
fn a_float_division_calls_the_exact_routine_unless_it_is_by_a_power_of_two() {
    let divides = |divisor: &str| {
        let source = format!("kernel void test(global float *out, float x) {{ *out /= {divisor}; }}");
        run(&source).result().contains("__float_divide")
    };
    assert_eq!(["x", "3.0f", "0x1p127f", "-0.25f"].map(divides), [true, true, true, false]);
}

#[test]
fn unroll_goes_further_to_turn_a_private_array_into_registers() {
    let result = |array: &str, last: &str| {
        let source = format!(
            "kernel void test(global uint *out) {{
                 uint w[80] = {{ *out }};
                 for (int i = 1; i < 80; i++) {array}[i] = {array}[i - 1] * i + {array}[i / 2];
                 *out = {array}[{last}];
             }}"
        );
        run(&source).result()
    };
    let freed = result("w", "79");
    assert!(!freed.contains("loop") && !freed.contains("@w"));
    assert!(result("out", "79").contains("loop") && result("w", "*out").contains("loop"));
}
