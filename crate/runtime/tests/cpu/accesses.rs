//! Accesses that are read or written together must do what they would one by one, also at a buffer's ends.

use crate::{Host, kernel};
use webcl_runtime::{Arg, CpuOptions, Device, Range};

const ITEMS: i32 = 24;

/// Gives a work-item's own index from its id.
type Start = fn(i32) -> i32;

fn byte(index: usize) -> u8 {
    (index * 37 + 11) as u8
}

/// Runs `body` on the elements of `p`, which has so many `bytes`. Gives those afterwards, and each work-item's `x`.
fn run(host: &Host, ty: &str, body: &str, bytes: usize, local: u64) -> (Vec<u8>, Vec<u32>) {
    let source = format!(
        "kernel void k(global {ty} *p, global uint *out) {{ int i = get_global_id(0); uint x = 0; {body}; out[i] = x; }}"
    );
    let buffer = host.queue.context().create_buffer_from(&Vec::from_iter((0..bytes).map(byte))).unwrap();
    let out = host.zeros(ITEMS as u64);
    let range = Range::new(&[ITEMS as u64]);
    host.launch(&kernel(&source), &[Arg::Buffer(&buffer), Arg::Buffer(&out)], range.local(&[local]));
    (host.try_bytes(&buffer).unwrap(), host.words(&out))
}

/// Each work-item makes the `steps` from its own index on. A step is a distance, and whether it stores there or
/// loads. The buffers either hold every access, so that the guards go, or end among them.
fn check(steps: &[(i32, bool)]) {
    let host = Host::on(Device::cpu(CpuOptions { eager: true, ..CpuOptions::default() }).unwrap());
    let stores = steps.iter().any(|&(_, stores)| stores);
    let starts: [(&str, Start); 5] = [
        ("i * 7 + 2", |i| i * 7 + 2),
        ("i * 7 - 9", |i| i * 7 - 9),
        ("(i * 5 % 24) * 7 - 1", |i| i * 5 % 24 * 7 - 1),
        ("i * 3 - 4", |i| i * 3 - 4),
        ("i + 1", |i| i + 1),
    ];
    for (ty, size) in [("uchar", 1), ("ushort", 2), ("uint", 4)] {
        for (text, start) in &starts[..if stores { 3 } else { 5 }] {
            let mut body = format!("int at = {text}; if (i != 9) {{");
            for (&(distance, stores), n) in steps.iter().zip(1..) {
                body += &match stores {
                    true => format!("p[at + {distance}] = x + i + {n};"),
                    false => format!("x = x * 31 + p[at + {distance}];"),
                };
            }
            body += "}";
            for (count, local) in [(200, 8), (61, 6)] {
                let mut memory = Vec::from_iter((0..count * size).map(byte));
                let mut results = vec![0u32; ITEMS as usize];
                for (x, i) in results.iter_mut().zip(0..).filter(|&(_, i)| i != 9) {
                    for (&(distance, stores), n) in steps.iter().zip(1..) {
                        let element = memory.chunks_mut(size).nth((start(i) + distance) as usize);
                        let bytes = element.unwrap_or_default();
                        if stores {
                            bytes.copy_from_slice(&x.wrapping_add(i as u32 + n).to_le_bytes()[..bytes.len()]);
                        } else {
                            let loaded = bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
                            *x = x.wrapping_mul(31).wrapping_add(loaded);
                        }
                    }
                }
                assert_eq!(
                    run(&host, ty, &body, count * size, local),
                    (memory, results),
                    "{count} {ty}: {body}"
                );
            }
        }
    }
}

#[test]
fn each_of_several_neighbouring_loads_has_its_own_guard() {
    check(&[2, 0, -1, 5, 1].map(|distance| (distance, false)));
}

#[test]
fn neighbouring_stores_leave_the_gaps_between_them() {
    check(&[2, 1, 0, 4, 5].map(|distance| (distance, true)));
}

#[test]
fn accesses_to_the_same_bytes_keep_their_order() {
    check(&[
        (0, false),
        (1, true),
        (1, false),
        (0, true),
        (1, true),
        (3, true),
        (0, true),
        (2, true),
        (0, false),
    ]);
}

#[test]
fn sums_of_many_loads_are_complete() {
    check(&Vec::from_iter((0..40).map(|n| (n * 17 % 41, false))));
}

#[test]
fn a_row_of_stores_to_many_arrays_keeps_its_order_and_guards() {
    const ARRAYS: usize = 20;
    const WORDS: usize = 300;
    let host = Host::on(Device::cpu(CpuOptions::default()).unwrap());
    let stores: String = (0..ARRAYS).map(|n| format!("p[i + {}] = i * {n} + 1;", n * WORDS)).collect();
    let count = (ARRAYS - 1) * WORDS + 10;
    for (local, items, start) in [(8, 24, ""), (6, 24, ""), (8, 20, "if (i >= 20) return;")] {
        let body = format!("{start} {stores} p[i + {WORDS}] = 7");
        let (bytes, _) = run(&host, "uint", &body, 4 * count, local);
        let mut expected = Vec::from_iter((0..4 * count).map(byte));
        for (at, word) in expected.chunks_mut(4).enumerate().filter(|(at, _)| at % WORDS < items) {
            let value = if at / WORDS == 1 { 7 } else { at % WORDS * (at / WORDS) + 1 };
            word.copy_from_slice(&(value as u32).to_le_bytes());
        }
        assert!(bytes == expected, "in groups of {local}");
    }
}
