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
fn tests_and_parts_of_an_id_are_shared_only_by_lanes_that_agree() {
    for (step, start) in [(1, 0), (1, 2), (1, -8), (2, 0), (2, 4), (3, 0), (4, 16), (12, -48), (-1, 8)] {
        let body = format!(
            "int v = (int)i * {step} + {start}; uint u = v;
             x = (v < 8) | (u < 6) << 1 | (v >= 16) << 2 | (u > 16) << 3 | (u <= 12) << 4;
             x += 32 * ((u >> 1) + 3 * (u >> 2) + 5 * (v >> 4) + 7 * (u & 7) + 11 * (u & 6) + 13 * (u & ~15));
             x += 32 * (17 * (u / 12) + 19 * (u % 12) + 23 * (u / 6) + 29 * (v / 8) + 31 * (v % 8))"
        );
        check(&body, |i| {
            let v = i as i32 * step + start;
            let u = v as u32;
            let tests = [v < 8, u < 6, v >= 16, u > 16, u <= 12];
            let bits = tests.into_iter().rfold(0, |bits, test| bits << 1 | u32::from(test));
            let parts = [u >> 1, u >> 2, (v >> 4) as u32, u & 7, u & 6, u & !15];
            let quotients = [u / 12, u % 12, u / 6, (v / 8) as u32, (v % 8) as u32];
            let weighted = parts.into_iter().chain(quotients).zip([1, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31]);
            weighted.fold(bits, |x, (part, weight)| x.wrapping_add(part.wrapping_mul(32 * weight)))
        });
    }
}

#[test]
fn lanes_follow_the_first_dimension_with_several_work_items() {
    let host = Host::new();
    let k = kernel(
        "kernel void k(global uint *p) {
            local uint seen[24];
            uint y = get_global_id(1), z = get_global_id(2), n = get_local_size(1) * get_local_size(2);
            uint own = get_local_id(2) * get_local_size(1) + get_local_id(1);
            seen[n - 1 - own] = z << 16 | y << 8 | get_global_id(0);
            barrier(CLK_LOCAL_MEM_FENCE);
            p[(z * 12 + y) * 2 + get_global_id(0)] = seen[n - 1 - own] + y / 4;
        }",
    );
    for local in [[1, 12, 2], [1, 6, 3], [1, 1, 12], [1, 1, 3]] {
        let out = host.zeros(288);
        host.launch(&k, &[Arg::Buffer(&out)], Range::new(&[2, 12, 12]).local(&local));
        let expected = (0..288).map(|i| ((i / 24) << 16 | (i / 2 % 12) << 8 | (i % 2)) + i / 2 % 12 / 4);
        assert_eq!(host.words(&out), Vec::from_iter(expected), "groups of {local:?}");
    }
}

#[test]
fn doubles_keep_their_lanes() {
    let body =
        "double y = (int)i - 40; for (uint j = 0; j < i % 5; j++) y = y < -3 ? -y / 2 : fma(y, 3, (float)j);
                x = as_uint((float)floor(y + sqrt((double)i)))";
    check(body, |i| {
        let step = |y: f64, j| if y < -3.0 { -y / 2.0 } else { y * 3.0 + f64::from(j) };
        let y = (0..i % 5).fold(f64::from(i) - 40.0, step);
        ((y + f64::from(i).sqrt()).floor() as f32).to_bits()
    });
}

#[test]
fn atomics_from_all_threads_count() {
    let host = Host::new();
    let source = "kernel void k(global uint *p) { atomic_inc(p); atomic_sub(p + 1, 2); }";
    let out = host.zeros(2);
    host.launch(&kernel(source), &[Arg::Buffer(&out)], Range::new(&[1 << 20]));
    assert_eq!(host.words(&out), [1 << 20, (2u32 << 20).wrapping_neg()]);
}
