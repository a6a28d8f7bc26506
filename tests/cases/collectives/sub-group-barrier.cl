// A sub-group's barrier orders its own work-items, whatever the other sub-groups do.
// Each work-item gives the line of its first failed check, or -1.
/*!
[config]
name: sub-group-barrier

[test]
name: by_32 in groups of 96
kernel_name: by_32
dimensions: 1
global_size: 192 0 0
local_size: 96 0 0
arg_in: 1 buffer int[96] NULL
arg_out: 0 buffer int[192] repeat -1

[test]
name: by_8 in groups of 24
kernel_name: by_8
dimensions: 1
global_size: 48 0 0
local_size: 24 0 0
arg_in: 1 buffer int[96] NULL
arg_out: 0 buffer int[48] repeat -1
!*/

#define CHECK(condition) if (!(condition) && failed < 0) failed = __LINE__
#define INDEX (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))

int value(uint item) { return (int)((item + 1000 * get_group_id(0)) * 2654435761u >> 24) - 100; }

int check(uint size, local int *shared) {
    int failed = -1;
    for (uint round = 0; round < get_sub_group_id(); round++) {
        shared[INDEX] = value(INDEX) + round;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        int mirrored = shared[INDEX ^ (size - 1)];
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        CHECK(sub_group_shuffle_xor(mirrored, size - 1) == value(INDEX) + round);
    }
    return failed;
}

#define KERNEL(S) \
    __attribute__((intel_reqd_sub_group_size(S))) kernel void by_##S(global int *out, local int *shared) { \
        out[get_group_id(0) * ITEMS + INDEX] = check(S, shared); \
    }
KERNEL(8)
kernel void by_32(global int *out, local int *shared) { out[get_group_id(0) * ITEMS + INDEX] = check(32, shared); }
