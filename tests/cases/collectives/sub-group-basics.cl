// Ids, votes, broadcasts, reductions and scans of sub-groups, whole and partial.
// Each work-item gives the line of its first failed check, or -1.
/*!
[config]
name: sub-group-basics
build_options: -cl-std=CL3.0

[test]
name: by_32 in groups of 64
kernel_name: by_32
dimensions: 1
global_size: 128 0 0
local_size: 64 0 0
arg_out: 0 buffer int[128] repeat -1

[test]
name: by_32 in groups of 5 x 7 x 2
kernel_name: by_32
dimensions: 3
global_size: 10 7 2
local_size: 5 7 2
arg_out: 0 buffer int[140] repeat -1

[test]
name: by_16 in groups of 40
kernel_name: by_16
dimensions: 1
global_size: 80 0 0
local_size: 40 0 0
arg_out: 0 buffer int[80] repeat -1

[test]
name: by_8 in groups of 64
kernel_name: by_8
dimensions: 1
global_size: 128 0 0
local_size: 64 0 0
arg_out: 0 buffer int[128] repeat -1

[test]
name: by_8 in groups of 7 x 3
kernel_name: by_8
dimensions: 2
global_size: 14 3 0
local_size: 7 3 0
arg_out: 0 buffer int[42] repeat -1

[test]
name: by_32 in groups of 1
kernel_name: by_32
dimensions: 1
global_size: 2 0 0
local_size: 1 0 0
arg_out: 0 buffer int[2] repeat -1

[test]
name: by_32 in groups of 601
kernel_name: by_32
dimensions: 1
global_size: 1202 0 0
local_size: 601 0 0
arg_out: 0 buffer int[1202] repeat -1

[test]
name: by_8 with a smaller last group
kernel_name: uneven
dimensions: 1
global_size: 35 0 0
local_size: 24 0 0
arg_out: 0 buffer int[35] repeat -1
!*/

#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define CHECK(condition) if (!(condition) && failed < 0) failed = __LINE__
#define INDEX (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))

int value(uint item) { return (int)((item + 1000 * get_group_id(0)) * 2654435761u >> 24) - 100; }

int check(uint size) {
    int failed = -1;
    uint lane = INDEX % size, first = INDEX - lane, count = min(size, (uint)ITEMS - first);
    CHECK(get_max_sub_group_size() == size && get_sub_group_size() == count);
    CHECK(get_sub_group_id() == INDEX / size && get_sub_group_local_id() == lane);
    CHECK(get_num_sub_groups() == (ITEMS + size - 1) / size);

    int x = value(INDEX), sum = 0, before = 0, least = INT_MAX, greatest_before = INT_MIN;
    for (uint i = 0; i < count; i++) {
        int other = value(first + i);
        sum += other;
        least = min(least, other);
        if (i < lane) before += other, greatest_before = max(greatest_before, other);
    }
    CHECK(sub_group_reduce_add(x) == sum);
    CHECK(sub_group_reduce_min((float)x) == least);
    CHECK(sub_group_scan_inclusive_add(x * 0.5f) == (before + x) * 0.5f);
    CHECK(sub_group_scan_exclusive_max(x) == greatest_before);
    CHECK(sub_group_broadcast(x, count - 1) == value(first + count - 1));
    CHECK(sub_group_ballot_find_msb(~0u) == size - 1 && sub_group_ballot_bit_count(~0u) == size);
    CHECK(sub_group_any(lane == count - 1));
    CHECK(!sub_group_any(x > 1000));
    CHECK(sub_group_all(x >= least));
    CHECK(!sub_group_all(lane != count / 2));
    return failed;
}

#define KERNEL(S) \
    __attribute__((intel_reqd_sub_group_size(S))) kernel void by_##S(global int *out) { \
        out[get_group_id(0) * ITEMS + INDEX] = check(S); \
    }
KERNEL(8)
KERNEL(16)
kernel void by_32(global int *out) { out[get_group_id(0) * ITEMS + INDEX] = check(32); }

__attribute__((intel_reqd_sub_group_size(8))) kernel void uneven(global int *out) {
    out[get_global_id(0)] = get_enqueued_num_sub_groups() == 3 ? check(8) : 0;
}
