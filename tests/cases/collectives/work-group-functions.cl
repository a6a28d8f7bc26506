// Votes, broadcasts, reductions and scans of whole work-groups, of any shape.
// Each work-item gives the line of its first failed check, or -1.
/*!
[config]
name: work-group-functions

[test]
name: by_32 in groups of 1024
kernel_name: by_32
dimensions: 1
global_size: 2048 0 0
local_size: 1024 0 0
arg_out: 0 buffer int[2048] repeat -1

[test]
name: by_32 in groups of 5 x 7 x 3
kernel_name: by_32
dimensions: 3
global_size: 10 7 3
local_size: 5 7 3
arg_out: 0 buffer int[210] repeat -1

[test]
name: by_32 in groups of 1
kernel_name: by_32
dimensions: 1
global_size: 2 0 0
local_size: 1 0 0
arg_out: 0 buffer int[2] repeat -1

[test]
name: by_16 in groups of 300
kernel_name: by_16
dimensions: 1
global_size: 600 0 0
local_size: 300 0 0
arg_out: 0 buffer int[600] repeat -1

[test]
name: by_8 in groups of 100
kernel_name: by_8
dimensions: 1
global_size: 200 0 0
local_size: 100 0 0
arg_out: 0 buffer int[200] repeat -1
!*/

#define CHECK(condition) if (!(condition) && failed < 0) failed = __LINE__
#define INDEX (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))

int value(uint item) { return (int)((item + 1000 * get_group_id(0)) * 2654435761u >> 24) - 100; }

int check(uint size) {
    int failed = -1;
    int x = value(INDEX), sum = 0, before = 0, least_so_far = INT_MAX;
    for (uint i = 0; i < ITEMS; i++) {
        sum += value(i);
        if (i < INDEX) before += value(i);
        if (i <= INDEX) least_so_far = min(least_so_far, value(i));
    }
    CHECK(work_group_reduce_add(x * 0x100000001L) == sum * 0x100000001L);
    CHECK(work_group_scan_exclusive_add(x) == before);
    CHECK(work_group_scan_inclusive_min((float)x) == least_so_far);
    CHECK(work_group_broadcast(x, get_local_size(0) - 1, get_local_size(1) - 1, get_local_size(2) - 1) == value(ITEMS - 1));
    CHECK(work_group_any(INDEX == ITEMS / 2));
    CHECK(!work_group_all(INDEX != ITEMS / 2));
    if (work_group_all(x < 1000)) CHECK(work_group_broadcast(x, 0, 0, 0) == value(0));
    return failed;
}

#define KERNEL(S) \
    __attribute__((intel_reqd_sub_group_size(S))) kernel void by_##S(global int *out) { \
        out[get_group_id(0) * ITEMS + INDEX] = check(S); \
    }
KERNEL(8)
KERNEL(16)
kernel void by_32(global int *out) { out[get_group_id(0) * ITEMS + INDEX] = check(32); }
