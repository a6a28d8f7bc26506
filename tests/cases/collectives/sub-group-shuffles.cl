// Khronos's shuffles and rotations, and Intel's.
// Each work-item gives the line of its first failed check, or -1.
/*!
[config]
name: sub-group-shuffles

[test]
name: by_32 in groups of 64
kernel_name: by_32
dimensions: 1
global_size: 128 0 0
local_size: 64 0 0
arg_out: 0 buffer int[128] repeat -1

[test]
name: by_16 in groups of 8 x 6
kernel_name: by_16
dimensions: 2
global_size: 16 6 0
local_size: 8 6 0
arg_out: 0 buffer int[96] repeat -1

[test]
name: by_8 in groups of 24
kernel_name: by_8
dimensions: 1
global_size: 48 0 0
local_size: 24 0 0
arg_out: 0 buffer int[48] repeat -1
!*/

#pragma OPENCL EXTENSION cl_intel_subgroups : enable
#define CHECK(condition) if (!(condition) && failed < 0) failed = __LINE__
#define INDEX (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))

int value(uint item) { return (int)((item + 1000 * get_group_id(0)) * 2654435761u >> 24) - 100; }

int check(uint size) {
    int failed = -1;
    uint lane = INDEX % size, first = INDEX - lane;
    int x = value(INDEX);
    CHECK(sub_group_shuffle(x, (lane * 3 + 1) % size) == value(first + (lane * 3 + 1) % size));
    CHECK(sub_group_shuffle_xor(x, 6) == value(INDEX ^ 6));
    CHECK(sub_group_shuffle_up(x, 3) == value(INDEX - 3) || lane < 3);
    CHECK(sub_group_shuffle_down(x, 2) == value(INDEX + 2) || lane + 2 >= size);
    CHECK(sub_group_rotate(x, -3) == value(first + (lane + size - 3) % size));
    CHECK(sub_group_clustered_rotate(x, 1, 4) == value(INDEX / 4 * 4 + (lane + 1) % 4));
    CHECK(all(intel_sub_group_shuffle((float2)(x, lane), 7) == (float2)(value(first + 7), 7)));
    CHECK(intel_sub_group_shuffle_xor(x, 1) == value(INDEX ^ 1));
    CHECK(intel_sub_group_shuffle_down(x, value(INDEX + size), lane % 5) == value(INDEX + lane % 5));
    CHECK(intel_sub_group_shuffle_up(value(INDEX - size), x, 5) == value(INDEX - 5));
    return failed;
}

#define KERNEL(S) \
    __attribute__((intel_reqd_sub_group_size(S))) kernel void by_##S(global int *out) { \
        out[get_group_id(0) * ITEMS + INDEX] = check(S); \
    }
KERNEL(8)
KERNEL(16)
kernel void by_32(global int *out) { out[get_group_id(0) * ITEMS + INDEX] = check(32); }
