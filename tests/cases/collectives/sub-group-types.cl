// Narrow, wide and vector values cross between work-items with all their bits.
// Each work-item gives the line of its first failed check, or -1.
/*!
[config]
name: sub-group-types

[test]
name: by_32 in groups of 40
kernel_name: by_32
dimensions: 1
global_size: 80 0 0
local_size: 40 0 0
arg_out: 0 buffer int[80] repeat -1

[test]
name: by_8 in groups of 16
kernel_name: by_8
dimensions: 1
global_size: 32 0 0
local_size: 16 0 0
arg_out: 0 buffer int[32] repeat -1
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define CHECK(condition) if (!(condition) && failed < 0) failed = __LINE__
#define INDEX (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))

int value(uint item) { return (int)((item + 1000 * get_group_id(0)) * 2654435761u >> 24) - 100; }

int check(uint size) {
    int failed = -1;
    uint lane = INDEX % size, first = INDEX - lane, count = min(size, (uint)ITEMS - first);
    int x = value(INDEX), y = value(INDEX ^ 5), sum = 0, greatest = INT_MIN;
    for (uint i = 0; i < count; i++) {
        sum += value(first + i);
        greatest = max(greatest, value(first + i));
    }
    CHECK(sub_group_reduce_add((uchar)x) == (uchar)sum);
    CHECK(sub_group_reduce_max((short)x) == greatest);
    CHECK(sub_group_reduce_add(x * 0x100000001L) == sum * 0x100000001L);
    CHECK(sub_group_reduce_add(x + 0x1p-40) == sum + count * 0x1p-40);
    CHECK(sub_group_reduce_max((half)x) == greatest);
    CHECK(sub_group_reduce_max(lane == 3 ? NAN : -1.0f) == -1.0f);
    CHECK((sub_group_scan_exclusive_min((float)x) == INFINITY) == (lane == 0));
    CHECK(sub_group_shuffle_xor((char)x, 5) == (char)y);
    CHECK(as_uint(sub_group_shuffle_xor(as_float(0x7fa00000 + lane), 5)) == 0x7fa00000 + (lane ^ 5));
    CHECK(all(sub_group_broadcast((long3)(x, -x, 1L << (lane + 30)), 2) == (long3)(value(first + 2), -value(first + 2), 1L << 32)));
    return failed;
}

#define KERNEL(S) \
    __attribute__((intel_reqd_sub_group_size(S))) kernel void by_##S(global int *out) { \
        out[get_group_id(0) * ITEMS + INDEX] = check(S); \
    }
KERNEL(8)
KERNEL(16)
kernel void by_32(global int *out) { out[get_group_id(0) * ITEMS + INDEX] = check(32); }
