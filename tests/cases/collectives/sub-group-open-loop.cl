// A loop with no proved bound is watched, which must not part the work-items of a sub-group.
// Each work-item gives the line of its first failed check, or -1.
/*!
[config]
name: sub-group-open-loop

[test]
name: by_32 in groups of 70
kernel_name: by_32
dimensions: 1
global_size: 140 0 0
local_size: 70 0 0
arg_out: 0 buffer int[140] repeat -1

[test]
name: by_8 in groups of 20
kernel_name: by_8
dimensions: 1
global_size: 40 0 0
local_size: 20 0 0
arg_out: 0 buffer int[40] repeat -1
!*/

#define CHECK(condition) if (!(condition) && failed < 0) failed = __LINE__
#define INDEX (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))

int check(uint size) {
    int failed = -1;
    uint turn = 0;
    while (!sub_group_elect()) turn++;
    CHECK(turn == INDEX % size);
    CHECK(sub_group_scan_inclusive_add(turn) == turn * (turn + 1) / 2);
    return failed;
}

#define KERNEL(S) \
    __attribute__((intel_reqd_sub_group_size(S))) kernel void by_##S(global int *out) { \
        out[get_group_id(0) * ITEMS + INDEX] = check(S); \
    }
KERNEL(8)
kernel void by_32(global int *out) { out[get_group_id(0) * ITEMS + INDEX] = check(32); }
