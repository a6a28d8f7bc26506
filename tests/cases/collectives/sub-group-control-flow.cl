// Loops and branches that are uniform only within a sub-group, loops that work-items leave one by one, and an
// early return.
// Each work-item gives the line of its first failed check, or -1.
/*!
[config]
name: sub-group-control-flow

[test]
name: by_32 in groups of 64
kernel_name: by_32
dimensions: 1
global_size: 128 0 0
local_size: 64 0 0
arg_in: 1 int 3
arg_out: 0 buffer int[128] repeat -1

[test]
name: by_32 in groups of 5 x 7 x 2
kernel_name: by_32
dimensions: 3
global_size: 10 7 2
local_size: 5 7 2
arg_in: 1 int 3
arg_out: 0 buffer int[140] repeat -1

[test]
name: by_16 in groups of 40
kernel_name: by_16
dimensions: 1
global_size: 80 0 0
local_size: 40 0 0
arg_in: 1 int 3
arg_out: 0 buffer int[80] repeat -1

[test]
name: by_8 in groups of 64
kernel_name: by_8
dimensions: 1
global_size: 128 0 0
local_size: 64 0 0
arg_in: 1 int 3
arg_out: 0 buffer int[128] repeat -1

[test]
name: by_8 in groups of 7 x 3
kernel_name: by_8
dimensions: 2
global_size: 14 3 0
local_size: 7 3 0
arg_in: 1 int 3
arg_out: 0 buffer int[42] repeat -1

[test]
name: by_32 in groups of 300
kernel_name: by_32
dimensions: 1
global_size: 600 0 0
local_size: 300 0 0
arg_in: 1 int 3
arg_out: 0 buffer int[600] repeat -1
!*/

#define CHECK(condition) if (!(condition) && failed < 0) failed = __LINE__
#define INDEX (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))

int value(uint item) { return (int)((item + 1000 * get_group_id(0)) * 2654435761u >> 24) - 100; }

int check(uint size, int rounds) {
    int failed = -1;
    uint lane = INDEX % size, first = INDEX - lane, count = min(size, (uint)ITEMS - first), id = INDEX / size;

    int sum = 0;
    for (int i = 0; i < rounds + id; i++) {
        if ((id + i) % 2 == 0) sum += sub_group_reduce_add(i);
        else sum += sub_group_broadcast((int)lane + i, count - 1);
    }
    int expected = 0;
    for (int i = 0; i < rounds + id; i++) expected += (id + i) % 2 == 0 ? i * count : count - 1 + i;
    CHECK(sum == expected);

    uint company = 0;
#pragma unroll 2
    for (uint i = 0; i < lane % rounds; i++) company += popcount(sub_group_ballot(1).x);
    for (uint i = 0; i < count; i++) company -= min(i % rounds, lane % rounds);
    CHECK(company == 0);

    uint remaining = ITEMS - rounds;
    if (INDEX >= remaining) return failed;
    CHECK(sub_group_reduce_add(1) == min(count, remaining - first));
    return failed;
}

#define KERNEL(S) \
    __attribute__((intel_reqd_sub_group_size(S))) kernel void by_##S(global int *out, int rounds) { \
        out[get_group_id(0) * ITEMS + INDEX] = check(S, rounds); \
    }
KERNEL(8)
KERNEL(16)
kernel void by_32(global int *out, int rounds) { out[get_group_id(0) * ITEMS + INDEX] = check(32, rounds); }
