use crate::{Host, code, kernel};
use webcl_runtime::{Arg, Code, Range};

fn impatient() -> Host {
    let host = Host::new();
    host.device.set_budget(0.05).unwrap();
    host
}

fn assert_usable(host: &Host) {
    let out = host.zeros(4);
    let k = kernel("kernel void k(global uint *p) { uint i = get_global_id(0); while (p[i] < i) p[i]++; }");
    host.launch(&k, &[Arg::Buffer(&out)], Range::new(&[4]));
    assert_eq!(host.words(&out), [0, 1, 2, 3]);
    host.queue.finish().unwrap();
}

#[test]
fn every_kind_of_endless_kernel_is_stopped() {
    let host = impatient();
    let bodies = [
        "for (;;);",
        "while (!p[0]) p[1]++;",
        "again: p[1]++; if (!p[0]) goto again;",
        "while (!atomic_cmpxchg(p, 1, 2));",
        "for (;;) barrier(CLK_LOCAL_MEM_FENCE);",
        "while (p[0] <= get_local_id(0)) { p[1] = 1; barrier(CLK_GLOBAL_MEM_FENCE); }",
        "for (;;) { if (get_local_id(0) == 3) while (!p[0]) p[1]++; barrier(CLK_GLOBAL_MEM_FENCE); }",
        "if (get_local_id(0) == 0) while (!p[0]) p[1]++; barrier(CLK_GLOBAL_MEM_FENCE); p[2] = 1;",
        "for (;;) for (uint i = 0; i < (p[0] & 511 ^ 511); i++) p[1] = p[1] * 3 + i;",
        "p[1] = orbit(p[0]);",
        "for (ulong i = 0; i < 1ul << 60; i++) p[1] = p[1] * 3 + i;",
        "for (int i = 0; i < 1 << 30; i++) for (int j = 0; j < 1 << 30; j++) p[j & 3] += i;",
        "for (float x = 1e9f; x < 2e9f; x++) p[1] = x;",
    ];
    for body in bodies {
        let k = kernel(&format!(
            "uint orbit(uint x) {{ uint n = 0; while (x != 1) x = x & 1 ? 3 * x + 1 : x / 2, n++; return n; }}
             kernel void k(global uint *p) {{ {body} }}"
        ));
        for (global, local) in [(4, 4), (1 << 22, 64), (1024, 512)] {
            let launch =
                host.launch(&k, &[Arg::Buffer(&host.zeros(4))], Range::new(&[global]).local(&[local]));
            let error = host.queue.finish().expect_err(body);
            assert_eq!(error.code, Code::BudgetExceeded, "{body}: {error}");
            assert!(error.message.contains("test.cl:") && error.message.contains("`budget`"), "{error}");
            assert_eq!(launch.check(), Err(error));
        }
    }
    assert_usable(&host);
}

#[test]
fn reads_that_depend_on_a_stopped_launch_fail_until_the_host_knows() {
    let host = impatient();
    let [spoiled, copy, apart] = [1, 2, 3].map(|word| host.buffer([word]));
    let k = kernel("kernel void k(global uint *p) { while (*p) *p |= 4; }");
    host.launch(&k, &[Arg::Buffer(&spoiled)], Range::new(&[1]));
    host.copy(&spoiled, 0, &copy, 0, 4).unwrap();
    let early = host.start_read(&spoiled, 0, 4);
    assert_eq!(host.words(&apart), [3]);
    assert_eq!(code(host.try_bytes(&copy)), Some(Code::BudgetExceeded));
    assert_eq!(code(host.finish_read(early)), Some(Code::BudgetExceeded));
    assert!(host.try_bytes(&spoiled).is_ok());
    assert_usable(&host);
}

#[test]
fn a_stopped_launch_spoils_later_ones_only_through_their_buffers() {
    let host = impatient();
    let [spoiled, derived, source, apart] = [1, 2, 3, 4].map(|word| host.buffer([word]));
    let endless = kernel("kernel void k(global uint *p) { while (*p) *p |= 4; }");
    let add = kernel("kernel void k(global const uint *from, global uint *to) { *to += *from; }");
    host.launch(&endless, &[Arg::Buffer(&spoiled)], Range::new(&[1]));
    for (from, to) in [(&spoiled, &derived), (&source, &apart)] {
        host.launch(&add, &[Arg::Buffer(from), Arg::Buffer(to)], Range::new(&[1]));
    }
    assert_eq!(host.words(&apart), [7]);
    assert_eq!(code(host.try_bytes(&derived)), Some(Code::BudgetExceeded));
}

#[test]
fn a_kernel_that_has_behaved_is_still_stopped() {
    let host = impatient();
    let k =
        kernel("kernel void k(global uint *p) { while (p[0] == 20) p[1]++; if (!get_global_id(0)) p[0]++; }");
    let buffer = host.zeros(2);
    let launches: Vec<_> =
        (0..24).map(|_| host.launch(&k, &[Arg::Buffer(&buffer)], Range::new(&[1]))).collect();
    assert_eq!(code(host.queue.finish()), Some(Code::BudgetExceeded));
    assert_eq!(launches.iter().position(|launch| launch.check().is_err()), Some(20));
    assert!(launches[20..].iter().all(|launch| launch.check().is_err()));
    assert_usable(&host);
}

const STEPS: &str = "kernel void k(global uint *p, global const uint *limit, uint n) {
    uint id = (get_global_id(1) - get_global_offset(1)) * get_global_size(0) + get_global_id(0), x = id;
    for (uint i = 0; i < COUNT; i++) x = x * 5 + 1;
    p[id] = x + get_num_groups(0) + get_group_id(1);
}";

#[test]
fn a_launch_far_longer_than_the_budget_completes_in_slices() {
    const N: u32 = 3000;
    let (times, plus) =
        (0..N).fold((1u32, 0u32), |(a, b), _| (a.wrapping_mul(5), b.wrapping_mul(5).wrapping_add(1)));
    let host = impatient();
    for (count, offset) in [("n", 0), ("*limit", 0), ("*limit", 7)] {
        let k = kernel(&STEPS.replace("COUNT", count));
        let out = host.zeros(1 << 18);
        let args = [Arg::Buffer(&out), Arg::Buffer(&host.buffer([N])), Arg::Value(&N.to_le_bytes())];
        host.launch(&k, &args, Range::new(&[1024, 256]).local(&[32, 2]).offset(&[0, offset]));
        host.queue.write(&out, 0, &[9, 0, 0, 0]).unwrap();
        let expected = |id: u32| id.wrapping_mul(times).wrapping_add(plus).wrapping_add(32 + id / 2048);
        assert!(
            host.words(&out).into_iter().eq([9].into_iter().chain((1..1 << 18).map(expected))),
            "{count}"
        );
    }
}

#[test]
fn a_long_launch_can_be_cancelled() {
    let host = Host::new();
    let k = kernel(&STEPS.replace("COUNT", "n"));
    let out = host.zeros(1);
    let args = [Arg::Buffer(&out), Arg::Null, Arg::Value(&20_000u32.to_le_bytes())];
    let [first, second] = [0, 1].map(|_| host.launch(&k, &args, Range::new(&[1 << 30, 1 << 10])));
    let platform = host.device.platform();
    while first.progress() == 0.0 {
        platform.block_briefly(&first).unwrap();
    }
    assert!(first.progress() < 0.5 && !first.is_complete());
    platform.cancel(&first);
    platform.cancel(&second);
    platform.block(&[first.clone(), second.clone()]).unwrap();
    assert_eq!([code(first.check()), code(second.check())], [Some(Code::Cancelled); 2]);
    assert_eq!(second.progress(), 0.0);
    assert_usable(&host);
}

#[test]
fn a_larger_budget_lets_one_long_work_item_finish() {
    let host = Host::new();
    let k = kernel(&STEPS.replace("COUNT", "n"));
    let out = host.zeros(1);
    let args = [Arg::Buffer(&out), Arg::Null, Arg::Value(&(1u32 << 28).to_le_bytes())];
    for (budget, outcome) in [(1e-4, Some(Code::BudgetExceeded)), (f64::INFINITY, None)] {
        host.device.set_budget(budget).unwrap();
        host.launch(&k, &args, Range::new(&[1]));
        assert_eq!(code(host.queue.finish()), outcome);
    }
    for wrong in [0.0, -1.0, f64::NAN] {
        assert_eq!(code(host.device.set_budget(wrong)), Some(Code::InvalidValue));
    }
}

/// A device that is new seems slow, so it slices the start of a launch whose rest then turns out to be short.
#[test]
fn every_group_runs_once_while_the_kernels_speed_is_learnt() {
    let k = kernel(
        "kernel void k(global uint *p, uint n) {
             uint id = get_global_id(0), x = id;
             for (uint i = 0; i < n; i++) x = x * 5 + 1;
             p[id] += x;
         }",
    );
    for (items, n) in [(1u32 << 21, 4u32), (1 << 22, 4), (1 << 20, 16), (1 << 19, 64), (1 << 17, 1024)] {
        let host = Host::new();
        let out = host.zeros(items.into());
        host.launch(&k, &[Arg::Buffer(&out), Arg::Value(&n.to_le_bytes())], Range::new(&[items.into()]));
        let factor = 5u32.wrapping_pow(n);
        let term = (0..n).fold(0u32, |x, _| x.wrapping_mul(5).wrapping_add(1));
        let expected = (0..items).map(|id| id.wrapping_mul(factor).wrapping_add(term));
        assert!(host.words(&out).into_iter().eq(expected), "{items} work-items of {n} steps");
    }
}

#[test]
fn a_launch_on_mended_data_is_not_stopped_with_the_one_before_it() {
    let host = Host::new();
    let mut k = kernel("kernel void k(global uint *p) { while (p[0] != p[1]) p[1] += 2; }");
    let data = host.buffer([1, 0]);
    k.set_arg(0, Arg::Buffer(&data)).unwrap();
    host.device.set_budget(0.05).unwrap();
    let endless = host.queue.launch(&k, &Range::new(&[1])).unwrap();
    host.queue.write(&data, 0, &[0, 0, 0, 1, 0, 0, 0, 0]).unwrap();
    host.device.set_budget(f64::INFINITY).unwrap();
    let mended = host.queue.launch(&k, &Range::new(&[1])).unwrap();
    assert_eq!(code(host.queue.finish()), Some(Code::BudgetExceeded));
    assert_eq!([code(endless.check()), code(mended.check())], [Some(Code::BudgetExceeded), None]);
    assert_eq!(host.words(&data), [1 << 24; 2]);
}
