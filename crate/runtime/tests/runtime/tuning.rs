//! Guards that a launch proves, and scalars that are compiled in.

use crate::{Host, kernel};
use pollster::block_on;
use std::cell::RefCell;
use std::rc::Rc;
use webcl_runtime::{Arg, Buffer, Device, GpuOptions, Kernel, Range};
use webcl_wgsl::Shader;

pub fn watching(eager: bool) -> (Host, Rc<RefCell<Vec<String>>>) {
    let shaders = Rc::new(RefCell::new(Vec::new()));
    let seen = shaders.clone();
    let on_shader = Some(Rc::new(move |shader: &Shader| seen.borrow_mut().push(shader.wgsl.clone())) as _);
    let device = block_on(Device::open(GpuOptions { eager, on_shader, ..GpuOptions::default() })).unwrap();
    (Host::on(device), shaders)
}

const ITEMS: u32 = 1 << 18;

/// A sub-buffer of a word for each work-item, between canaries, and a kernel that counts in the words from `by` on.
struct Counters {
    host: Host,
    shaders: Rc<RefCell<Vec<String>>>,
    kernel: Kernel,
    whole: Buffer,
    part: Buffer,
    expected: Vec<u32>,
}

impl Counters {
    fn new() -> Counters {
        let (host, shaders) = watching(false);
        let kernel = kernel("kernel void k(global uint *p, int by) { p[get_global_id(0) + by] += 1; }");
        let whole = host.zeros(u64::from(ITEMS) + 64);
        let part = whole.sub_buffer(128, 4 * u64::from(ITEMS)).unwrap();
        Counters { host, shaders, kernel, whole, part, expected: vec![0; ITEMS as usize + 64] }
    }

    fn count(&mut self, items: u32, by: i32) {
        let args = [Arg::Buffer(&self.part), Arg::Value(&by.to_le_bytes())];
        self.host.launch(&self.kernel, &args, Range::new(&[items.into()]).local(&[64]));
        let inside = by.max(0)..(by + items as i32).min(ITEMS as i32);
        inside.for_each(|at| self.expected[32 + at as usize] += 1);
    }

    fn is_right(&self) -> bool {
        self.host.words(&self.whole) == self.expected
    }

    /// Tells, for each shader so far, whether it has a guard.
    fn guards(&self) -> Vec<bool> {
        self.shaders.borrow().iter().map(|shader| shader.contains("p_bytes")).collect()
    }
}

#[test]
fn a_guard_goes_once_a_launch_repeats_and_only_for_launches_that_fit() {
    let mut counters = Counters::new();
    counters.count(ITEMS, 1);
    for turn in 0.. {
        counters.count(ITEMS, 0);
        assert!(counters.is_right());
        assert!(turn < 2000, "the guard has stayed");
        if counters.guards().len() > 1 {
            break;
        }
    }
    for by in [1, -1, 0, 1, -1] {
        counters.count(ITEMS, by);
        assert!(counters.is_right(), "{by}");
    }
    assert_eq!(counters.guards(), [true, false]);
}

#[test]
fn a_sweep_of_brief_launches_that_all_differ_needs_one_shader() {
    let mut counters = Counters::new();
    for step in 0..64 {
        counters.count(ITEMS - 4096 * step, 4096 * step as i32 + 5);
    }
    assert!(counters.is_right());
    assert_eq!(counters.guards(), [true]);
}

#[test]
fn a_tiny_launch_makes_do_with_unguarded_code_only_if_it_fits() {
    let (host, shaders) = watching(false);
    // With no bound on its loop, the first launch is analysed.
    let k = kernel(
        "kernel void k(global uint *p, int by, int times) {
             for (int i = 0; i < times; i++) p[get_global_id(0) + by + i] = 1;
         }",
    );
    let whole = host.zeros(u64::from(ITEMS) + 64);
    let part = whole.sub_buffer(128, 4 * u64::from(ITEMS)).unwrap();
    for (items, by, count) in [(ITEMS, 0, 1), (64, 100, 1), (64, -1, 2), (64, ITEMS as i32 - 63, 2)] {
        let args = [Arg::Buffer(&part), Arg::Value(&by.to_le_bytes()), Arg::Value(&1i32.to_le_bytes())];
        host.launch(&k, &args, Range::new(&[items.into()]).local(&[64]));
        let expected = (0..ITEMS + 64).map(|at| u32::from((32..ITEMS + 32).contains(&at)));
        assert!(host.words(&whole).into_iter().eq(expected), "{by}");
        assert_eq!(shaders.borrow().len(), count, "{by}");
    }
}

#[test]
fn one_kernel_follows_each_change_of_its_arguments_sizes_and_device() {
    let hosts = [watching(false).0, watching(true).0];
    let mut k = kernel(
        "kernel void k(global uint *p, global uint *q, uint step) { p[get_global_id(0)] += step + get_local_size(0); q[8] = 0; }",
    );
    for host in hosts.iter().cycle().take(4) {
        let buffers = [host.zeros(16), host.zeros(16)];
        let mut expected = [[0; 16]; 2];
        for turn in 0..96 {
            let [p, q] = [turn / 4 % 2, turn / 8 % 2];
            let step = turn as u32 / 24;
            let (local, offset) = (1 + turn / 2 % 2, turn / 16 % 2);
            k.set_arg(0, Arg::Buffer(&buffers[p])).unwrap();
            k.set_arg(1, Arg::Buffer(&buffers[q])).unwrap();
            k.set_arg(2, Arg::Value(&step.to_le_bytes())).unwrap();
            host.queue.launch(&k, &Range::new(&[4]).local(&[local as u64]).offset(&[offset as u64])).unwrap();
            expected[p][offset..offset + 4].iter_mut().for_each(|sum| *sum += step + local as u32);
        }
        assert_eq!(buffers.each_ref().map(|buffer| host.words(buffer)), expected);
    }
}

#[test]
fn a_steady_scalar_is_compiled_in_and_a_changing_one_costs_few_shaders() {
    let (host, shaders) = watching(true);
    let k = kernel("kernel void k(global uint *p, uint a, uint b) { p[b] = p[b] / a + 12345; }");
    let out = host.buffer([700; 100]);
    for b in 0..200u32 {
        host.launch(
            &k,
            &[Arg::Buffer(&out), Arg::Value(&7u32.to_le_bytes()), Arg::Value(&b.to_le_bytes())],
            Range::new(&[1]),
        );
    }
    assert_eq!(host.words(&out), [12445; 100]);
    assert!(shaders.borrow()[0].contains("/ 7u") && shaders.borrow().len() <= 3, "{shaders:?}");
}

#[test]
fn the_cache_drops_the_variant_that_was_used_longest_ago() {
    let (host, shaders) = watching(false);
    let k = kernel("kernel void k(local uint *unused) {}");
    let shaders_after = |bytes| {
        host.launch(&k, &[Arg::Local(bytes)], Range::new(&[1]));
        shaders.borrow().len() as u64
    };
    for bytes in 2..=300 {
        shaders_after(bytes);
        assert_eq!(shaders_after(1), bytes);
    }
    assert_eq!([shaders_after(300), shaders_after(2)], [300, 301]);
}

#[test]
fn scalars_and_buffers_that_change_need_no_new_shader() {
    let (host, shaders) = watching(false);
    let k = kernel("kernel void k(global uint *p, uint n) { p[0] += n; }");
    for n in 1..100u32 {
        host.launch(
            &k,
            &[Arg::Buffer(&host.zeros(n.into())), Arg::Value(&n.to_le_bytes())],
            Range::new(&[1]),
        );
    }
    assert_eq!(shaders.borrow().len(), 1);
}

#[test]
fn a_counter_is_known_to_stop_at_its_last_step() {
    let k = kernel(
        "kernel void k(global uint *p, int from, int to) {
             #pragma nounroll
             for (int base = from; base < to; base += 24) p[base + get_global_id(0)] = 1;
             #pragma nounroll
             for (int base = to - 24; base > from - 24; base -= 24) p[base + get_global_id(0)] += 2;
         }",
    );
    for (from, to, is_guarded) in [(0i32, 96i32, false), (0, 97, true), (1, 96, true), (-1, 95, true)] {
        let (host, shaders) = watching(true);
        let whole = host.zeros(160);
        let part = whole.sub_buffer(128, 4 * 96).unwrap();
        let args = [Arg::Buffer(&part), Arg::Value(&from.to_le_bytes()), Arg::Value(&to.to_le_bytes())];
        host.launch(&k, &args, Range::new(&[24]));
        let words = host.words(&whole);
        assert!(words[..32].iter().chain(&words[128..]).all(|&word| word == 0), "{from} to {to}");
        assert_eq!(shaders.borrow()[0].contains("p_bytes"), is_guarded, "{from} to {to}");
    }
}

#[test]
fn tiny_launches_in_a_row_each_get_their_own_values_guards_and_buffers() {
    for eager in [false, true] {
        let (host, _) = watching(eager);
        let mut k = kernel("kernel void k(global uint *p, int at, uint step) { p[at] += step; }");
        let whole = host.zeros(128);
        let parts = [128, 256].map(|origin| whole.sub_buffer(origin, 32).unwrap());
        let mut expected = [0; 128];
        for turn in 0..600u32 {
            let part = turn as usize / 100 % 2;
            let at = (turn as i32 / 2 + 2) % 12 - 2;
            if turn % 100 == 0 {
                k.set_arg(0, Arg::Buffer(&parts[part])).unwrap();
            }
            if turn % 2 == 0 {
                k.set_arg(1, Arg::Value(&at.to_le_bytes())).unwrap();
                k.set_arg(2, Arg::Value(&(turn / 2).to_le_bytes())).unwrap();
            }
            host.queue.launch(&k, &Range::new(&[1])).unwrap();
            if (0..8).contains(&at) {
                expected[32 + 32 * part + at as usize] += turn / 2;
            }
        }
        assert_eq!(host.words(&whole), expected);
    }
}

/// The launch is really long, since suspending at every chance would check the fuel in the inner loop too.
#[test]
fn a_long_loop_around_a_bounded_one_is_suspended_by_the_inner_loops_work() {
    const ROUNDS: u32 = 3000;
    for barrier in ["", "barrier(CLK_LOCAL_MEM_FENCE);"] {
        let k = kernel(&format!(
            "kernel void k(global uint *p, constant uint *counts) {{
                 uint x = p[get_global_id(0)];
                 for (uint round = 0; round < counts[0]; round++) {{
                     #pragma nounroll
                     for (uint i = 0; i < (counts[1] & 2047); i++) x = x * 5 + 1;
                     x ^= round;
                     {barrier}
                 }}
                 p[get_global_id(0)] = x;
             }}"
        ));
        let (host, shaders) = watching(false);
        let data = host.buffer(0..4);
        let args = [Arg::Buffer(&data), Arg::Buffer(&host.buffer([ROUNDS, 2000]))];
        host.launch(&k, &args, Range::new(&[4]).local(&[4]));
        let steps = |x: u32| (0..2000).fold(x, |x, _| x.wrapping_mul(5).wrapping_add(1));
        let expected = (0..4).map(|x| (0..ROUNDS).fold(x, |x, round| steps(x) ^ round));
        assert_eq!(host.words(&data), Vec::from_iter(expected), "{barrier}");
        let shaders = shaders.borrow();
        assert_eq!(shaders.len(), 2, "the launch was never resumed");
        assert_eq!(shaders[0].matches("atomicAdd(&watchdog").count(), 1, "{}", shaders[0]);
    }
}
