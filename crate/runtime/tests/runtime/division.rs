//! 64-bit division, which is made of float estimates.

use crate::{Host, kernel};
use webcl_runtime::{Arg, Range};

#[test]
fn long_division_is_exact_at_every_length() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut pairs = Vec::new();
    for (long, short) in (0..64).flat_map(|long| (0..64).map(move |short| (long, short))) {
        let x = (rng.u64(..) | 1 << 63) >> long;
        let y = (rng.u64(..) | 1 << 63) >> short;
        let multiple = x - x % y;
        let ones = u64::MAX >> long;
        let power = 1 << 63 >> short;
        pairs.extend([
            [x, y],
            [multiple, y],
            [multiple.wrapping_sub(1), y],
            [ones, power],
            [ones, power | 1],
        ]);
        pairs.extend([[ones, u64::MAX >> short], [x, y.wrapping_neg()], [x.wrapping_neg(), y]]);
    }
    let words = |longs: Vec<u64>| longs.into_iter().flat_map(|long| [long as u32, (long >> 32) as u32]);
    let host = Host::new();
    let operands = host.buffer(words(pairs.concat()));
    let results = host.zeros(8 * pairs.len() as u64);
    let k = kernel(
        "kernel void k(global ulong2 *operands, global ulong4 *results) {
             ulong x = operands[get_global_id(0)].x, y = operands[get_global_id(0)].y;
             results[get_global_id(0)] = (ulong4)(x / y, x % y, (long)x / (long)y, (long)x % (long)y);
         }",
    );
    host.launch(&k, &[Arg::Buffer(&operands), Arg::Buffer(&results)], Range::new(&[pairs.len() as u64]));
    for (&[x, y], given) in pairs.iter().zip(host.words(&results).chunks(8)) {
        let a = x as i64;
        let b = y as i64;
        let expected = vec![x / y, x % y, a.wrapping_div(b) as u64, a.wrapping_rem(b) as u64];
        assert_eq!(given, words(expected).collect::<Vec<_>>(), "{x} / {y}");
    }
}
