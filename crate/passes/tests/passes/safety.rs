use crate::{count, run};
use webcl_ir::Input;
use webcl_passes::Tuning;
use webcl_passes::probe::Probe;

#[test]
fn zero_init_clears_a_variable_at_each_declaration() {
    let run = run("kernel void test(global int *out, int n) { while (n--) { int a[4]; out[n] = a[n]++; } }");
    assert!(!run.show("zero-private").after.contains("declare"));
    assert!(run.result().split_once("loop").unwrap().1.contains("zero @a"));
}

#[test]
fn zero_init_clears_local_memory_before_a_barrier() {
    let run = run("kernel void test(global int *out) { local int tile[64]; *out = tile[get_local_id(0)]; }");
    assert!(run.show("zero-local").after.contains("zero @tile\n  barrier"));
}

#[test]
fn zero_init_skips_only_local_memory_that_is_stored_before_it_is_read() {
    let clears = |body: &str| {
        let source = format!(
            "#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
             kernel void test(global int *out, int n) {{ local int tile[128]; int i = get_local_id(0); {body} }}"
        );
        run(&source).result().contains("zero @tile")
    };
    let fill = "tile[i] = tile[127 - i] = n;";
    let read = "out[i] += tile[out[i]];";
    assert!(!clears(&format!("{fill} SYNC; {read}")));
    assert!(!clears(&format!("for (int j = 0; j < (n & 63); j++) {{ {fill} SYNC; {read} SYNC; }}")));
    let strided = |head: &str, before: &str| format!("for ({head}) {{ {before} tile[j] = n; }} SYNC; {read}");
    assert!(!clears(&strided("int j = i; j < 128; j += 64", "")));
    assert!(!clears(&strided("int j = i; j < 128; j += 64", "if (n) out[j] = 0;")));
    assert!(!clears(&format!(
        "if (i < 4) {{ {} }} SYNC; {read}",
        "for (int j = i; j < 128; j += 4) tile[j] = n;"
    )));
    for body in [
        "tile[i] = n; out[n] = 1; out[i] = tile[i];",
        "tile[i] = n; SYNC; out[i] = tile[63 - i];",
        "tile[i] = n; SYNC; if (out[i]) out[n] = tile[63 - i];",
        "tile[i] = n; SYNC; if (i < 32) out[i] = tile[i + 32];",
        "tile[i] = n; SYNC; for (int j = 0; j < n; j++) out[j] += tile[i ^ 1];",
        "tile[i] = n; SYNC; tile[i + 64] = tile[63 - i]; SYNC; out[i] = tile[out[i]];",
        "tile[i] = n; SYNC; atomic_inc(&tile[i / 2]); SYNC; out[i] = tile[i];",
    ] {
        assert!(!clears(body), "{body}");
    }
    for body in [
        "tile[i] = n; SYNC; out[i] = tile[64 - i];",
        "tile[i] = n; SYNC; out[i] = tile[out[i] & 64];",
        "tile[i] = n; SYNC; if (out[i]) out[n] = tile[64 - i];",
        "tile[i] = n; SYNC; if (i <= 32) out[i] = tile[i + 32];",
        "tile[i] = n; SYNC; for (int j = i; j < n; j++) out[j] += tile[j];",
        "tile[i] = n; SYNC; int j = i; if (out[i]) j += out[n]; out[i] = tile[j];",
        "tile[i] = n; SYNC; for (int j = 0; j < 99; j++) { if (out[j]) break; out[i] += tile[j]; }",
        "tile[i] = n; SYNC; atomic_inc(&tile[i + 1]); SYNC; out[i] = tile[i];",
        "if (out[i]) tile[i] = n; out[n] = 1; out[i] = tile[i];",
        "((local char *)tile)[4 * i] = n; SYNC; out[i] = tile[i];",
    ] {
        assert!(clears(body), "{body}");
    }
    for body in [
        strided("int j = i; j < 127; j += 64", ""),
        strided("int j = i; j < 128; j += 65", ""),
        strided("int j = i; j < n; j += 64", ""),
        strided("int j = i; j < 128; j += 64", "if (out[j]) continue;"),
        strided("int j = i; j < 128; j += 64", "if (j == n) break;"),
        strided("int j = i; j < 128; j += 64", "j += out[j];"),
        format!("if (i != 9) {{ {fill} }} SYNC; {read}"),
        format!("{fill} {read} SYNC; {read}"),
        format!("tile[i] = tile[126 - i] = n; SYNC; {read}"),
        format!("tile[i] = tile[n - i] = n; SYNC; {read}"),
        format!("if (n) {{ {fill} }} SYNC; {read}"),
        format!("if (i == n) return; {fill} SYNC; {read}"),
        format!("for (int j = 0; j < (n & 63); j++) {{ {fill} SYNC; }} {read}"),
    ] {
        assert!(clears(&body), "{body}");
    }
}

#[test]
fn zero_init_adds_no_barrier_without_local_memory() {
    assert!(run("kernel void test(global int *out) { *out = 1; }").first("zero-local").is_none());
}

#[test]
fn guards_compare_each_index_with_the_true_size() {
    let run = run("kernel void test(global int *out, global const uchar *in, int i) { out[i] = in[i]; }");
    let change = run.show("guards");
    assert_eq!((count(&change.before, " if %"), count(&change.after, " if %")), (0, 2));
}

#[test]
fn ranges_remove_a_guard_that_the_local_size_settles() {
    let run = run("kernel void test(void) { local int tile[64]; tile[63 - get_local_id(0)] = 1; }");
    let change = run.show("ranges");
    assert!(!change.before.contains("proved") && change.after.contains("proved"));
}

/// Returns whether the guard of the store to `a` in `body` is removed.
fn is_proved(body: &str) -> bool {
    let result = run(&format!(
        "kernel void test(int i, uint u, uchar c) {{ local int a[100]; int id = get_local_id(0); {body} }}"
    ))
    .result();
    let stores: Vec<&str> = result.lines().filter(|line| line.contains("store @a")).collect();
    assert!(!stores.is_empty(), "{result}");
    stores.iter().all(|line| line.ends_with("proved"))
}

#[test]
fn ranges_prove_what_is_inside_and_nothing_past_it() {
    for (inside, one_past) in [
        ("a[id + 36] = 1;", "a[id + 37] = 1;"),
        ("a[u % 100] = 1;", "a[i % 100] = 1;"),
        ("a[i & 99] = 1;", "a[i & 100] = 1;"),
        ("a[c / 3] = 1;", "a[c / 2] = 1;"),
        ("a[clamp(i, 0, 99)] = 1;", "a[clamp(i, -1, 99)] = 1;"),
        ("if (i >= 0 && i < 100) a[i] = 1;", "if (i >= 0 || i < 100) a[i] = 1;"),
        ("if (u > 99) return; a[u] = 1;", "if (i > 99) return; a[i] = 1;"),
        ("if (id > 0) a[id - 1] = 1;", "if (id > 0) a[id - 2] = 1;"),
        ("for (int k = id; k < 100; k += 64) a[k] = 1;", "for (int k = id; k <= 100; k += 64) a[k] = 1;"),
        ("for (int k = id; k >= 0; k--) a[k] = 1;", "for (int k = id; k >= -1; k--) a[k] = 1;"),
        ("for (int k = id; k < 100; k += c) a[k] = 1;", "for (int k = id; k < 100; k += i) a[k] = 1;"),
        ("(a + id)[c & 31] = 1;", "(a + id)[c & 63] = 1;"),
        ("if (u + 1 < 101 && u < 999) a[u] = 1;", "if (u + 1 < 101) a[u] = 1;"),
        ("if ((id + 1) % 8 == 0) a[id - 7] = 1;", "if ((id + 1) % 8 == 0) a[id - 8] = 1;"),
        ("if (id % 10 == 0) a[id + 39] = 1;", "if (id % 10 == 1) a[id + 39] = 1;"),
        ("int k = c % 101; a[k == 0 ? 99 : k - 1] = 1;", "int k = c % 101; a[k == 1 ? 99 : k - 1] = 1;"),
        (
            "int k = u; if (k < i && i < k + 100) a[i - k] = 1;",
            "int k = u; if (k < i && i <= k + 100) a[i - k] = 1;",
        ),
        (
            "int k = u; if (k <= i && i < k + 100) a[i - k] = 1;",
            "int k = u; if (k <= i && i - 100 < k) a[i - k - 1] = 1;",
        ),
        (
            "uint k = i; if (k < u && u < k + 100) a[u - k] = 1;",
            "uint k = i; if (k < u && i + 100 > (int)u) a[u - k] = 1;",
        ),
        (
            "for (int k = 0, at = 0; k < i; k++, at = (at + u) % 100) a[at] = 1;",
            "for (int k = 0, at = 100; k < i; k++, at = (at + u) % 100) a[at] = 1;",
        ),
        (
            "for (int k = 0, m = 99; k < i; k += m) { if (k + 100 > i) m = i - k; a[m] = 1; }",
            "for (int k = 0, m = 99; k < i; k += m) { if (k + 101 > i) m = i - k; a[m] = 1; }",
        ),
        (
            "for (int k = id; k < min((int)u++, 100); k++) a[k] = 1;",
            "for (int k = id; k < min((int)u++, 101); k++) a[k] = 1;",
        ),
    ] {
        assert!(is_proved(inside), "{inside}");
        assert!(!is_proved(one_past), "{one_past}");
    }
}

#[test]
fn ranges_prove_that_a_loop_ends_only_if_its_counter_cannot_wrap() {
    for (header, ends) in [
        ("int i = 0; i < n; i++", true),
        ("int i = 0; i <= n; i++", false),
        ("int i = 0; i < n; i += 2", false),
        ("int i = 0; i < (n & 0xffff); i += 2", true),
        ("int i = n; i > 0; i -= 7", true),
        ("uint i = n; i >= 0; i--", false),
        ("int i = 0; i != n; i++", true),
        ("int i = 0; i != n; i += 2", false),
        ("uint i = n; i > 0; i >>= 1", true),
        ("int i = n; i != 0; i >>= 1", false),
        ("int i = 1; i < (n & 0xffff); i *= 2", true),
        ("int i = n & 1; i < 1000; i *= 2", false),
        ("int i = 0; out[i]; i++", false),
        ("int i = 0; i <= min(out[0], 50); i += 2", true),
        ("int i = 0; i <= max(out[0], 50); i += 2", false),
    ] {
        let run = run(&format!("kernel void test(global int *out, int n) {{ for ({header}) out[i] = 1; }}"));
        assert_eq!(
            Probe::of(&run.prepared).run(&run.prepared, &|_| None).most.units.is_finite(),
            ends,
            "{header}"
        );
    }
}

/// Returns the most iterations of the loop `head`, in a launch of 60,000 groups whose `int` arguments
/// are 100. The answer is right to a factor of two.
fn trips_at_launch(head: &str) -> f64 {
    let units = |head: &str| {
        let run = run(&format!(
            "kernel void test(global int *p, int n, long wide) {{ int id = get_global_id(0), x = *p; {head} atomic_inc(p + id); }}"
        ));
        let input = |input| match input {
            Input::GroupCount(_) => Some(60_000),
            Input::Word { word: 0, .. } => Some(100),
            _ => Some(0),
        };
        Probe::of(&run.prepared).run(&run.prepared, &input).most.units
    };
    1e4 * units(head) / units("for (int i = 0; i < n * n; i++)")
}

#[test]
fn a_launch_counts_iterations_by_the_distance_between_a_loops_ends() {
    for (head, trips) in [
        ("for (int i = id * 256 + 56; i < id * 256 + n; i++)", 44.0),
        ("for (int i = id * n; i < (id + 1) * n; i++)", 100.0),
        ("for (int i = id + n; i >= id - n; i -= 2)", 101.0),
        ("for (int i = max(id - n, 0); i <= min(id + n, 1 << 21); i++)", 201.0),
        ("for (int i = x; i < x + n; i++)", 100.0),
        ("for (int i = 0; i < (int)(wide - 90) * n; i++)", 1000.0),
        // These ends can wrap round, and are then far apart.
        ("for (int i = x + n; i < x; i++)", 4e9),
        ("for (uint i = id; i < id - n; i++)", 4e9),
    ] {
        let found = trips_at_launch(head);
        assert!(trips / 2.0 < found && found < trips * 2.0, "{head}: {found}");
    }
}

#[test]
fn a_launch_does_not_count_a_loop_that_it_cannot_reach() {
    assert!(trips_at_launch("if (n != 100) for (int i = 0; p[i]; i++)") < 10.0);
    assert!(trips_at_launch("if (wide == 100) return; for (int i = 0; p[i]; i++)") < 10.0);
    assert!(trips_at_launch("if (n == 100) for (int i = 0; p[i]; i++)").is_infinite());
    assert!(trips_at_launch("if (n != 100) p[1] = 0; for (int i = 0; p[i]; i++)").is_infinite());
}

#[test]
fn a_guard_that_a_launch_proves_is_not_tested_again() {
    let run = run(
        "kernel void test(global int *p, global int *q, uchar i, int n) { while (n-- > 0) *q = ++p[i]; }",
    );
    let proved = Probe::of(&run.prepared).run(&run.prepared, &|_| Some(1024)).proved;
    let tuning = Tuning { proved, ..Tuning::default() };
    let specialised = run.prepared.finish(&tuning, &mut |_, _, _| {}).to_string();
    assert!(run.result().contains("select") && !specialised.contains("select"), "{specialised}");
}

/// Returns whether a launch of two groups with `n` = 100 proves the only guard, if `p` has so many
/// elements.
fn is_proved_at_launch(body: &str, elements: u32) -> bool {
    let run = run(&format!("kernel void test(global int *p, int n) {{ int id = get_global_id(0); {body} }}"));
    let input = |input| match input {
        Input::Size { .. } => Some(4 * elements),
        Input::GroupCount(_) => Some(2),
        Input::Word { .. } => Some(100),
        _ => Some(0),
    };
    Probe::of(&run.prepared).run(&run.prepared, &input).proved.contains(0)
}

#[test]
fn a_launch_proves_what_is_inside_and_nothing_past_it() {
    for (body, needed) in [
        ("p[id] = 1;", 128),
        ("if (id < n) p[id] = 1;", 100),
        ("int at = 3 * id + 2; if (id < n) p[at] = 1;", 300),
        ("for (int i = 0; i < n; i++) p[id * n + i] = 1;", 12_800),
        ("for (int i = id; i < 10 * n; i += get_global_size(0)) p[i] = 1;", 1000),
        ("p[clamp(id - 5, 0, n)] = 1;", 101),
    ] {
        assert!(is_proved_at_launch(body, needed), "{body}");
        assert!(!is_proved_at_launch(body, needed - 1), "{body}");
    }
    let stepping = "for (int i = 0, at = id; i < n; i++, at += 128) p[at] = 1;";
    assert!(is_proved_at_launch(stepping, 12_928) && !is_proved_at_launch(stepping, 12_799));
    assert!(!is_proved_at_launch("p[id * (n << 20)] = 1;", 1 << 28));
}

#[test]
fn a_test_that_short_circuits_still_bounds_its_loop() {
    let result = |head: &str| {
        let source = format!(
            "kernel void test(global int *out, int n) {{
                 int a[32], j = n & 31;
                 a[*out & 31] = n;
                 {head} *out += a[j--];
             }}"
        );
        let run = run(&source);
        (
            Probe::of(&run.prepared).run(&run.prepared, &|_| None).most.units.is_infinite(),
            run.result().lines().any(|line| line.contains("load @a") && !line.contains("proved")),
        )
    };
    assert_eq!(result("while (j >= 0 && a[j] < n)"), (false, false));
    assert_eq!(result("while (!(j < 0 || a[j] < n))"), (false, false));
    assert_eq!(result("while (j >= 0 || a[j] < n)"), (true, true));
    assert_eq!(result("while (!(j < 0 && a[j] < n))"), (true, true));
}
