//! Guards that a launch proves, and scalars that are compiled in.

use crate::{Host, kernel};
use pollster::block_on;
use std::cell::RefCell;
use std::rc::Rc;
use webcl_runtime::{Arg, Device, GpuOptions, Range};
use webcl_wgsl::Shader;

pub fn watching(eager: bool) -> (Host, Rc<RefCell<Vec<String>>>) {
    let shaders = Rc::new(RefCell::new(Vec::new()));
    let seen = shaders.clone();
    let on_shader = Some(Rc::new(move |shader: &Shader| seen.borrow_mut().push(shader.wgsl.clone())) as _);
    let device = block_on(Device::open(GpuOptions { eager, on_shader, ..GpuOptions::default() })).unwrap();
    (Host::on(device), shaders)
}

#[test]
fn a_guard_goes_only_for_launches_that_fit() {
    const N: u32 = 1 << 18;
    let (host, shaders) = watching(false);
    let k = kernel("kernel void k(global uint *p, int by) { p[get_global_id(0) + by] = 1; }");
    let whole = host.zeros(u64::from(N) + 64);
    let part = whole.sub_buffer(128, 4 * u64::from(N)).unwrap();
    for (by, is_guarded) in [(0i32, false), (1, true), (-1, true)] {
        host.launch(&k, &[Arg::Buffer(&part), Arg::Value(&by.to_le_bytes())], Range::new(&[N.into()]));
        assert!(
            host.words(&whole).into_iter().eq((0..N + 64).map(|at| u32::from((32..N + 32).contains(&at))))
        );
        assert_eq!(shaders.borrow().last().unwrap().contains("p_bytes"), is_guarded, "{by}");
    }
    assert_eq!(shaders.borrow().len(), 2);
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
