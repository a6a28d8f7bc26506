use crate::{Host, kernel};
use webcl_runtime::{Arg, Range};

#[test]
fn one_buffer_in_two_arguments_is_one_memory() {
    let host = Host::new();
    let k = kernel(
        "kernel void k(global uint *a, global const uint *b) {
            uint before = b[0]; a[0] = 7; a[1] = before + b[0]; a[2] = a == b;
        }",
    );
    let one = host.buffer([1, 0, 0]);
    let other = host.buffer([3, 0, 0]);
    host.launch(&k, &[Arg::Buffer(&one), Arg::Buffer(&one)], Range::new(&[1]));
    assert_eq!(host.words(&one), [7, 8, 1]);
    host.launch(&k, &[Arg::Buffer(&one), Arg::Buffer(&other)], Range::new(&[1]));
    assert_eq!(host.words(&one), [7, 6, 0]);
}

#[test]
fn a_kernel_cannot_leave_a_sub_buffer() {
    let host = Host::new();
    let k = kernel(
        "kernel void k(global uint *p, global uint *seen) {
            int i = (int)get_global_id(0) - 128;
            atomic_add(seen, p[i]);
            p[i] = 2;
        }",
    );
    for origin in [0, 128, 256, 384] {
        let parent = host.buffer([1; 256]);
        let seen = host.zeros(1);
        let window = parent.sub_buffer(origin, 20).unwrap();
        host.launch(&k, &[Arg::Buffer(&window), Arg::Buffer(&seen)], Range::new(&[512]));
        let mut expected = [1; 256];
        expected[origin as usize / 4..][..5].fill(2);
        assert_eq!((host.words(&parent), host.words(&seen)), (expected.into(), vec![5]), "at {origin}");
    }
}

#[test]
fn sub_buffers_of_one_buffer_may_overlap() {
    let host = Host::new();
    let k = kernel(
        "kernel void k(global uint *a, global const uint *b, global uint *c) {
            a[32] = 1000; c[0] = b[0]; c[1] = b[1]; c[2] = b[2];
        }",
    );
    let parent = host.buffer(0..256);
    let [a, b, c] = [(256, 256), (384, 8), (896, 12)].map(|(at, size)| parent.sub_buffer(at, size).unwrap());
    host.launch(&k, &[&a, &b, &c].map(Arg::Buffer), Range::new(&[1]));
    assert_eq!(host.words(&c), [1000, 97, 0]);
}

#[test]
fn a_null_buffer_reads_zero_and_compares_equal_to_null() {
    let host = Host::new();
    let k = kernel("kernel void k(global uint *p, global uint *out) { *p = 1; out[0] = *p; out[1] = !p; }");
    let out = host.buffer([9, 9]);
    host.launch(&k, &[Arg::Null, Arg::Buffer(&out)], Range::new(&[1]));
    assert_eq!(host.words(&out), [0, 1]);
}

#[test]
fn thirty_two_buffers_fit_beside_a_table_and_printf() {
    let host = Host::new();
    let parameters: Vec<_> = (0..32).map(|n| format!("global uint *b{n}")).collect();
    let table: Vec<_> = (0..2000).map(|n| (3 * n).to_string()).collect();
    let steps: String = (0..16).map(|n| format!("b{}[i] += b{}[i] + table[i];", 2 * n, 2 * n + 1)).collect();
    let k = kernel(&format!(
        r#"constant uint table[] = {{{}}};
        kernel void k({}) {{ uint i = get_global_id(0); {steps} if (i == 0) printf("%u", b0[0]); }}"#,
        table.join(","),
        parameters.join(",")
    ));
    let lengths: Vec<u32> = (0..32).map(|n| 1 + n * 7 % 32).collect();
    let mut buffers: Vec<_> = (0..32).map(|n| host.buffer(vec![n as u32 + 1; lengths[n] as usize])).collect();
    let parent = host.buffer([1; 64]);
    buffers[0] = parent.sub_buffer(128, 4).unwrap();
    for _ in 0..2 {
        host.launch(&k, &buffers.iter().map(Arg::Buffer).collect::<Vec<_>>(), Range::new(&[40]));
    }
    for (n, buffer) in (0..32u32).zip(&buffers) {
        let added =
            |i| if n % 2 == 1 { 0 } else { 3 * i + if i < lengths[n as usize + 1] { n + 2 } else { 0 } };
        let expected: Vec<_> = (0..lengths[n as usize]).map(|i| n + 1 + 2 * added(i)).collect();
        assert_eq!(host.words(buffer), expected, "buffer {n}");
    }
    assert_eq!(host.words(&parent)[31..34], [1, 5, 1]);
    assert_eq!(host.device.take_output(), b"35");
}

#[test]
fn a_grid_may_exceed_65535_groups_in_any_dimension() {
    const GROUPS: u32 = 140_000;
    let host = Host::new();
    let k = kernel(
        "kernel void k(global uint *out, uint d) {
            out[get_global_id(d)] += get_group_id(d) + get_num_groups(d) + get_global_size(d);
        }",
    );
    for dimension in 0..3u32 {
        let out = host.zeros(GROUPS.into());
        let global = [0, 1, 2].map(|other| if other == dimension { GROUPS.into() } else { 1 });
        let args = [Arg::Buffer(&out), Arg::Value(&dimension.to_le_bytes())];
        host.launch(&k, &args, Range::new(&global).local(&[1; 3]));
        assert!(host.words(&out).into_iter().eq(2 * GROUPS..3 * GROUPS), "dimension {dimension}");
    }
}

#[test]
fn offsets_move_global_ids_but_not_group_ids() {
    let host = Host::new();
    let k = kernel(
        "kernel void k(global uint4 *out) {
            out[get_group_id(1) * 2 + get_group_id(0)] =
                (uint4)(get_global_id(0), get_global_id(1), get_global_offset(1), get_work_dim());
        }",
    );
    let out = host.zeros(16);
    let far = u32::MAX - 2;
    host.launch(&k, &[Arg::Buffer(&out)], Range::new(&[2, 2]).local(&[1, 1]).offset(&[far.into(), 5]));
    assert_eq!(host.words(&out), [far, 5, 5, 2, far + 1, 5, 5, 2, far, 6, 5, 2, far + 1, 6, 5, 2]);
}

#[test]
fn groups_of_1024_run_where_the_adapter_allows_256() {
    let host = Host::new();
    let k = kernel(
        "kernel void k(global uint *out, local uint *sums) {
            uint n = get_local_size(0) * get_local_size(1) * get_local_size(2);
            uint i = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
            uint own = i + get_group_id(0);
            sums[i] = own;
            for (uint step = 1; step < n; step *= 2) {
                barrier(CLK_LOCAL_MEM_FENCE);
                uint before = i >= step ? sums[i - step] : 0;
                barrier(CLK_LOCAL_MEM_FENCE);
                sums[i] += before;
            }
            out[get_group_id(0) * n + i] = sums[i] - own;
        }",
    );
    for [x, y, z] in [[1024, 1, 1], [32, 32, 1], [10, 10, 10], [1, 1, 1024], [3, 1, 100]] {
        let items = x * y * z;
        let out = host.zeros(2 * items);
        host.launch(
            &k,
            &[Arg::Buffer(&out), Arg::Local(4 * items)],
            Range::new(&[2 * x, y, z]).local(&[x, y, z]),
        );
        let sums = |group| (0..items as u32).map(move |i| (0..i).map(|before| before + group).sum::<u32>());
        assert!(host.words(&out).into_iter().eq(sums(0).chain(sums(1))), "{x}x{y}x{z}");
    }
}

#[test]
fn a_local_argument_may_have_all_of_32_kb() {
    let host = Host::new();
    let k = kernel(
        "kernel void k(global uint *out, local uint *tile) {
            tile[8191 - get_local_id(0)] = 7;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_local_id(0)] = tile[8189 + get_local_id(0)];
        }",
    );
    let out = host.zeros(2);
    host.launch(&k, &[Arg::Buffer(&out), Arg::Local(32_768)], Range::new(&[2]).local(&[2]));
    assert_eq!(host.words(&out), [0, 7]);
}

/// The loop's vote, the sub-groups' scratch memory and the arrays' padding all come on top of those bytes.
#[test]
fn all_the_local_memory_that_a_device_reports_may_be_used() {
    let host = Host::new();
    let bytes = host.device.info().max_local_bytes;
    assert!(bytes >= 32_768, "OpenCL promises 32 KB, and the device reports {bytes} bytes");
    let k = kernel(
        "kernel void k(global uint *out, local uint *tile, uint last) {
            local uint odd[3];
            uint id = get_local_id(0), group = get_group_id(0);
            for (uint round = 0; round < out[group] + 2; round++) {
                tile[last - id] += group + id;
                if (id < 3) odd[id] += 1;
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            out[4 + get_global_id(0)] = sub_group_reduce_add(tile[last - (63 - id)]) + odd[2];
        }",
    );
    let out = host.zeros(4 + 256);
    let last = (bytes / 4 - 4).to_le_bytes();
    let args = [Arg::Buffer(&out), Arg::Local((bytes - 12).into()), Arg::Value(&last)];
    host.launch(&k, &args, Range::new(&[256]).local(&[64]));
    let sum =
        |item: u32| (0..32).map(|lane| 2 * (item / 64 + 63 - (item % 64 / 32 * 32 + lane))).sum::<u32>();
    assert!(host.words(&out)[4..].iter().copied().eq((0..256).map(|item| sum(item) + 2)));
}

#[test]
fn a_required_local_size_is_the_default() {
    let host = Host::new();
    let k = kernel(
        "__attribute__((reqd_work_group_size(3, 1, 1)))
        kernel void k(global uint *out) { out[get_global_id(0)] = get_local_id(0); }",
    );
    let out = host.zeros(6);
    host.launch(&k, &[Arg::Buffer(&out)], Range::new(&[6]));
    assert_eq!(host.words(&out), [0, 1, 2, 0, 1, 2]);
}

#[test]
fn values_keep_opencls_layout() {
    let host = Host::new();
    let k = kernel(
        "typedef struct { char c; short s; uchar tail[3]; } Odd;
        kernel void k(char c, uint3 v, Odd odd, ulong l, global uint *out) {
            out[0] = c; out[1] = v.z; out[2] = odd.s; out[3] = odd.tail[2]; out[4] = l >> 32;
        }",
    );
    let out = host.zeros(5);
    let vector = [1, 2, 3].map(u32::to_le_bytes);
    let args = [
        Arg::Value(&[0xfe]),
        Arg::Value(vector.as_flattened()),
        Arg::Value(&[1, 0, 4, 1, 5, 6, 7, 0]),
        Arg::Value(&(9u64 << 32).to_le_bytes()),
        Arg::Buffer(&out),
    ];
    host.launch(&k, &args, Range::new(&[1]));
    assert_eq!(host.words(&out), [-2i32 as u32, 3, 260, 7, 9]);
}

#[test]
fn commands_stay_in_order_and_a_changing_scalar_never_recompiles() {
    let host = Host::new();
    let k = kernel(
        "kernel void k(global uint *to, global uint *from, uint n) { to[0] = from[0] * 3 + from[1] + n; }",
    );
    let mut buffers = [host.zeros(2), host.zeros(3)];
    let mut expected = 0u32;
    let mut written = [0, 0];
    for n in 0..2000u32 {
        if n % 700 < 3 {
            written[1] = n;
            host.queue.write(&buffers[1], 4, &n.to_le_bytes()).unwrap();
        }
        let args = [Arg::Buffer(&buffers[0]), Arg::Buffer(&buffers[1]), Arg::Value(&n.to_le_bytes())];
        host.launch(&k, &args, Range::new(&[1]));
        expected = expected.wrapping_mul(3).wrapping_add(written[1] + n);
        buffers.reverse();
        written.reverse();
    }
    assert_eq!(host.words(&buffers[1])[0], expected);
}

#[test]
fn a_launch_like_the_last_sees_whatever_came_between() {
    let host = Host::new();
    let mut k = kernel(
        "kernel void k(global uint *p, uint by) { p[get_global_id(0)] = 3 * p[get_global_id(0)] + by; }",
    );
    let buffer = host.zeros(4);
    let mut model = [0u32; 4];
    let mut by = 1u32;
    k.set_arg(0, Arg::Buffer(&buffer)).unwrap();
    k.set_arg(1, Arg::Value(&by.to_le_bytes())).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut items = 4;
    for _ in 0..5000 {
        match random.u8(..60) {
            0 => {
                by = random.u32(..);
                k.set_arg(1, Arg::Value(&by.to_le_bytes())).unwrap();
            }
            1 => items = random.usize(1..=4),
            2 => {
                host.queue.write(&buffer, 5, &[9]).unwrap();
                model[1] = model[1] & !0xff00 | 0x900;
            }
            3 => {
                host.copy(&buffer, 1, &buffer, 8, 2).unwrap();
                model[2] = model[2] & !0xffff | model[0] >> 8 & 0xffff;
            }
            4 => assert_eq!(host.words(&buffer), model),
            _ => {
                assert_eq!(host.queue.launch(&k, &Range::new(&[items as u64])).unwrap().progress(), 1.0);
                model[..items].iter_mut().for_each(|word| *word = word.wrapping_mul(3).wrapping_add(by));
            }
        }
    }
    assert_eq!(host.words(&buffer), model);
}
