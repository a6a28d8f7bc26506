//! Neighbouring loads and stores, which are merged.

use crate::kernel;
use crate::tuning::watching;
use fastrand::Rng;
use webcl_runtime::{Arg, Range};

const ITEMS: usize = 4;
/// The bytes that each work-item has to itself.
const ROOM: usize = 48;

fn shader_of(source: &str) -> String {
    let (host, shaders) = watching(true);
    let from = host.zeros(1024);
    let to = host.zeros(1024);
    host.launch(&kernel(source), &[Arg::Buffer(&from), Arg::Buffer(&to)], Range::new(&[64]));
    shaders.take().pop().unwrap()
}

#[test]
fn vector_loads_and_stores_that_fit_become_vectors() {
    let wgsl = shader_of(
        "kernel void k(global float *from, global float *to) {
             int i = get_global_id(0);
             vstore4(2 * vload4(i, from) + vload4(0, from + 8 * i + 4), i, to);
         }",
    );
    assert_eq!(wgsl.matches("array<vec4<f32>>").count(), 2, "{wgsl}");
}

#[test]
fn bytes_that_fill_a_word_need_no_atomics() {
    let source = |bytes, step| {
        format!(
            "kernel void k(global uchar *from, global uchar *to) {{
                 int i = {step} * get_global_id(0);
                 for (int c = 0; c < {bytes}; c++) to[i + (c + 2) % {bytes}] = ~from[i + c];
             }}"
        )
    };
    assert!(!shader_of(&source(4, 4)).contains("atomic"));
    assert!(!shader_of(&source(3, 3)).contains("atomic"), "four work-items fill three words");
    assert!(shader_of(&source(3, 4)).contains("atomic"));
}

/// A load that is added to a checksum, or a store of that checksum, at this byte of the work-item's room.
struct Step {
    stores: bool,
    size: usize,
    byte: usize,
}

/// Mostly rows of neighbours, shuffled together.
fn steps(rng: &mut Rng) -> Vec<Step> {
    let mut steps = Vec::new();
    let usual = 1 << rng.usize(..3);
    for _ in 0..rng.usize(2..6) {
        let stores = rng.bool();
        let size = if rng.u8(..6) == 0 { 1 << rng.usize(..4) } else { usual };
        let first = if rng.u8(..4) == 0 { size * rng.usize(..2) } else { 16 * rng.usize(..2) };
        let row = (0..[2, 3, 4, 4, 4][rng.usize(..5)]).map(|lane| first + lane * size);
        steps.extend(row.filter(|byte| byte + size <= ROOM).map(|byte| Step { stores, size, byte }));
    }
    for _ in 0..rng.usize(..12) {
        let a = rng.usize(..steps.len());
        let b = rng.usize(..steps.len());
        steps.swap(a, b);
    }
    steps
}

/// With `is_skewed`, all the rooms start as many bytes later as the last entry of `sums` says.
fn source(rng: &mut Rng, steps: &[Step], is_skewed: bool) -> String {
    let is_varied = rng.u8(..3) == 0;
    let lines = steps.iter().map(|&Step { stores, size, byte }| {
        let ty = ["uchar", "ushort", "uint", "ulong"][size.ilog2() as usize];
        let room = ROOM / size;
        let at = byte / size;
        let place = match if is_varied { rng.u8(..5) } else { 0 } {
            0 => format!("((global {ty} *)p)[i * {room} + {at}]"),
            1 => format!("((global {ty} *)p)[(i + 1) * {room} - {}]", room - at),
            2 => format!("((global {ty} *)(p + i * {ROOM}))[{at}]"),
            3 => format!("((global {ty} *)same)[{at} + i * {room}]"),
            _ => format!("((global {ty} *)p)[i * {room} + {at} + (get_global_id(1) & 1)]"),
        };
        if stores { format!("{place} = sum = sum * 5 + 1;") } else { format!("sum = sum * 31 + {place};") }
    });
    format!(
        "kernel void k(global uchar *p, global uchar *same, global uint *sums) {{
             int i = get_global_id(0);
             uint sum = i, skew = {is_skewed} ? sums[{ITEMS}] : 0;
             p += skew;
             same += skew;
             {}
             sums[i] = sum;
         }}",
        lines.collect::<Vec<_>>().join("\n")
    )
}

/// Gives the work-item's checksum.
fn play(steps: &[Step], item: usize, bytes: &mut [u8]) -> u32 {
    steps.iter().fold(item as u32, |sum, step| {
        let place = bytes.get_mut(item * ROOM + step.byte..item * ROOM + step.byte + step.size);
        if step.stores {
            let sum = sum.wrapping_mul(5).wrapping_add(1);
            place
                .into_iter()
                .for_each(|place| place.copy_from_slice(&u64::from(sum).to_le_bytes()[..step.size]));
            return sum;
        }
        let value =
            place.map_or(0, |place| place.iter().rfold(0, |value: u32, &byte| value << 8 | u32::from(byte)));
        sum.wrapping_mul(31).wrapping_add(value)
    })
}

#[test]
fn accesses_in_any_order_do_what_they_would_one_by_one() {
    let (host, _) = watching(true);
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let steps = steps(rng);
        let is_skewed = rng.bool();
        let source = source(rng, &steps, is_skewed);
        let widest = steps.iter().map(|step| step.size).max().unwrap();
        let skew = if is_skewed { widest * rng.usize(..4) } else { 0 };
        let missing = if rng.u8(..4) == 0 { rng.usize(..ROOM) } else { 0 };
        let mut bytes: Vec<u8> = (missing..skew + ITEMS * ROOM).map(|_| rng.u8(..)).collect();
        let buffer = host.queue.context().create_buffer_from(&bytes).unwrap();
        let sums = host.buffer([skew as u32; ITEMS + 1]);
        let args = [Arg::Buffer(&buffer), Arg::Buffer(&buffer), Arg::Buffer(&sums)];
        host.launch(&kernel(&source), &args, Range::new(&[ITEMS as u64]));
        let played = (0..ITEMS).map(|item| play(&steps, item, &mut bytes[skew..]));
        let expected: Vec<u32> = played.chain([skew as u32]).collect();
        assert_eq!((host.words(&sums), host.try_bytes(&buffer).unwrap()), (expected, bytes), "{source}");
    }
}
