//! Work-items that share a vector must not disturb one another.

use crate::{Host, kernel};
use webcl_runtime::{Arg, Range};

/// `body` sets `x` from the global id `i`, in groups that fill their vectors and in some that do not.
fn check(body: &str, expected: impl Fn(u32) -> u32) {
    let host = Host::new();
    let k = kernel(&format!(
        "kernel void k(global uint *p) {{ uint i = get_global_id(0), x = 0; {body}; p[i] = x; }}"
    ));
    for local in [1, 2, 7, 12, 84] {
        let out = host.zeros(84);
        host.launch(&k, &[Arg::Buffer(&out)], Range::new(&[84]).local(&[local]));
        assert_eq!(host.words(&out), Vec::from_iter((0..84).map(&expected)), "groups of {local}: {body}");
    }
}

#[test]
fn lanes_leave_loops_at_different_times() {
    check("while (x * x < i) x++", |i| (0..).find(|x| x * x >= i).unwrap());
    check("for (uint j = 0; j < 50; j++) { if ((i + j) % 3) continue; if (j > i) break; x += j; }", |i| {
        (0..50).filter(|j| (i + j) % 3 == 0 && *j <= i).sum()
    });
    check(
        "for (uint a = 1; a < 99; a++) for (uint b = 0; b < a; b++) if (a * b > i) { p[i] = a << 8 | b; return; }",
        |i| {
            (1..99)
                .flat_map(|a| (0..a).map(move |b| (a, b)))
                .find(|(a, b)| a * b > i)
                .map_or(0, |(a, b)| a << 8 | b)
        },
    );
    check("ulong y = 1; for (uint j = 0; j < i % 9; j++) y *= 1000003; x = y >> 32", |i| {
        (1_000_003u64.wrapping_pow(i % 9) >> 32) as u32
    });
}

#[test]
fn a_declaration_clears_only_the_lanes_that_reach_it() {
    for ty in ["uint", "uchar"] {
        let body = format!(
            "again:; {ty} a[40]; a[i % 40] += ++x; if (x <= i % 4) goto again; x = a[(i + p[i]) % 40]"
        );
        check(&body, |i| i % 4 + 1);
    }
}

#[test]
fn division_never_traps() {
    check("x = (int)(0x80000000 + p[i]) / ((int)(i % 2) - 1) + 7 % (i % 2)", |_| 0x8000_0000);
}

#[test]
fn atomics_from_all_threads_count() {
    let host = Host::new();
    let source = "kernel void k(global uint *p) { atomic_inc(p); atomic_sub(p + 1, 2); }";
    let out = host.zeros(2);
    host.launch(&kernel(source), &[Arg::Buffer(&out)], Range::new(&[1 << 20]));
    assert_eq!(host.words(&out), [1 << 20, (2u32 << 20).wrapping_neg()]);
}
