//! Work-groups that are suspended go on with the results of an unbroken run.

use crate::{Host, code, kernel, kernel_with};
use webcl_runtime::{Arg, Code, Options, Range};

/// Its launches are suspended in each iteration of each loop.
fn restless() -> Host {
    let host = Host::new();
    host.device.suspend_at_every_chance();
    host
}

fn step(x: u32) -> u32 {
    x.wrapping_mul(5).wrapping_add(1)
}

fn steps(x: u32, count: u32) -> u32 {
    (0..count).fold(x, |x, _| step(x))
}

#[test]
fn registers_private_arrays_local_memory_and_barriers_survive() {
    let k = kernel(
        "uint steps(uint x, uint count) { while (count--) x = x * 5 + 1; return x; }
         kernel void k(global uint *p, local uint *ring, uint rounds) {
             uint id = get_local_id(0), size = get_local_size(0), x = p[get_global_id(0)];
             uint history[7] = { 0 };
             ulong wide = 1;
             for (uint round = 0; round < rounds; round++) {
                 ring[id] = steps(x, id % 3);
                 barrier(CLK_LOCAL_MEM_FENCE);
                 x = ring[(id + 1) % size];
                 history[x % 7] += round;
                 wide = wide * 0x100000003 + x;
                 barrier(CLK_LOCAL_MEM_FENCE);
             }
             p[get_global_id(0)] = x + history[id % 7] + (uint)(wide >> 32);
         }",
    );
    const ROUNDS: u32 = 5;
    // A group of 512 is larger than WebGPU allows, so each invocation runs several work-items.
    for size in [1, 24, 512] {
        let group = |first: u32| {
            let mut xs: Vec<u32> = (first..first + size).collect();
            let mut sums = vec![(0, 1u64); size as usize];
            for round in 0..ROUNDS {
                xs = xs.iter().zip(0..).map(|(&x, id)| steps(x, id % 3)).collect();
                xs.rotate_left(1);
                for (((history, wide), &x), id) in sums.iter_mut().zip(&xs).zip(0..) {
                    *history += if x % 7 == id % 7 { round } else { 0 };
                    *wide = wide.wrapping_mul(0x1_0000_0003).wrapping_add(x.into());
                }
            }
            let each = xs.into_iter().zip(sums);
            each.map(|(x, (history, wide))| x.wrapping_add(history).wrapping_add((wide >> 32) as u32))
        };
        let host = restless();
        let data = host.buffer(0..3 * size);
        let args = [Arg::Buffer(&data), Arg::Local(4 * u64::from(size)), Arg::Value(&ROUNDS.to_le_bytes())];
        host.launch(&k, &args, Range::new(&[3 * u64::from(size)]).local(&[size.into()]));
        let expected: Vec<u32> = (0..3).flat_map(|index| group(index * size)).collect();
        assert_eq!(host.words(&data), expected, "groups of {size}");
    }
}

#[test]
fn each_line_is_printed_once_and_in_order() {
    let host = restless();
    let k = kernel(
        r#"kernel void k(global uint *p) { printf("<"); while (*p) printf("%u ", --*p); printf(">"); }"#,
    );
    host.launch(&k, &[Arg::Buffer(&host.buffer([4]))], Range::new(&[1]));
    host.queue.finish().unwrap();
    assert_eq!(host.device.take_output(), b"<3 2 1 0 >");
}

#[test]
fn a_string_is_never_suspended_half_printed() {
    let host = restless();
    let k = kernel(r#"kernel void k(global char *text) { printf("%s, %s!", text, text + 16); }"#);
    let text = host.queue.context().create_buffer_from(b"more than three words\0").unwrap();
    host.launch(&k, &[Arg::Buffer(&text)], Range::new(&[1]));
    host.queue.finish().unwrap();
    assert_eq!(host.device.take_output(), b"more than three words, words!");
}

/// The host sends later commands before it knows that a launch was suspended.
#[test]
fn commands_behind_a_suspended_launch_keep_their_order() {
    let host = restless();
    let slow =
        kernel("kernel void k(global uint *p) { for (uint i = 0; i < p[1]; i++) p[0] = p[0] * 5 + 1; }");
    let quick = kernel(r#"kernel void k(global uint *p) { p[0] ^= p[1]++; printf("%u ", p[1]); }"#);
    let data = host.buffer([1, 2]);
    let saved = host.zeros(2);
    let mut model = [1u32, 2];
    let mut saved_model = model;
    let mut printed = String::new();
    let mut readings = Vec::new();
    for command in "sqrsqqsrqcswqrssqrqwsrcqr".chars() {
        match command {
            's' => {
                host.launch(&slow, &[Arg::Buffer(&data)], Range::new(&[1]));
                model[0] = steps(model[0], model[1]);
            }
            'q' => {
                host.launch(&quick, &[Arg::Buffer(&data)], Range::new(&[1]));
                model = [model[0] ^ model[1], model[1] + 1];
                printed += &format!("{} ", model[1]);
            }
            'w' => {
                host.queue.write(&data, 4, &3u32.to_le_bytes()).unwrap();
                model[1] = 3;
            }
            'c' => {
                host.copy(&data, 0, &saved, 0, 8).unwrap();
                saved_model = model;
            }
            _ => readings.push((host.start_read(&data, 0, 4), model[0])),
        }
    }
    for (reading, expected) in readings {
        assert_eq!(host.finish_read(reading).unwrap(), expected.to_le_bytes());
    }
    assert_eq!(host.words(&saved), saved_model);
    assert_eq!(String::from_utf8(host.device.take_output()).unwrap(), printed);
}

#[test]
fn one_endless_group_can_be_cancelled_and_its_output_arrives() {
    let host = Host::new();
    host.device.set_budget(f64::INFINITY).unwrap();
    let k = kernel(
        r#"kernel void k(global uint *p) {
               if (get_local_id(0) == 0) printf("started");
               while (!p[0]) barrier(CLK_GLOBAL_MEM_FENCE);
           }"#,
    );
    let launch = host.launch(&k, &[Arg::Buffer(&host.zeros(1))], Range::new(&[8]).local(&[8]));
    let platform = host.device.platform();
    (0..4).for_each(|_| platform.block_briefly(&launch).unwrap());
    assert!(!launch.is_complete());
    platform.cancel(&launch);
    assert_eq!(code(host.queue.finish()), Some(Code::Cancelled));
    assert_eq!(host.device.take_output(), b"started");
}

#[test]
fn a_stop_names_the_outermost_loop_that_did_not_end() {
    let host = Host::new();
    host.device.set_budget(0.05).unwrap();
    let k = kernel(
        "kernel void k(global uint *p) {
             while (p[1] < 3) p[1]++;
             while (!p[0]) {
                 do p[2] = p[2] * 5 + 1; while (p[2] % 1024);
             }
         }",
    );
    host.launch(&k, &[Arg::Buffer(&host.zeros(3))], Range::new(&[1]));
    let error = host.queue.finish().unwrap_err();
    assert!(error.message.contains("the loop at test.cl:3:"), "{error}");
}

#[test]
fn the_sanitizer_counts_across_suspensions() {
    let host = restless();
    let source = "kernel void k(global uint *p) { for (uint i = 0; i < p[0]; i++) p[1 + i] = i; }";
    let k = kernel_with(source, &Options { sanitize: true, ..Options::default() });
    let launch = host.launch(&k, &[Arg::Buffer(&host.buffer([6, 0, 0]))], Range::new(&[1]));
    host.queue.finish().unwrap();
    let found: Vec<_> = launch.findings().iter().map(|finding| (finding.offset, finding.count)).collect();
    assert_eq!(found, [12, 16, 20, 24].map(|offset| (Some(offset), 4)));
}
