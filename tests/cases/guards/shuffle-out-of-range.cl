// A shuffle from a work-item that does not exist gives a value of the same group, and one from an inactive
// work-item gives zero. Neither shows what other programs left in registers or local memory.
// Each work-item gives the line of its first failed check, or -1.
/*!
[config]
name: ../guards/shuffle-out-of-range

[test]
name: by_32 in groups of 37
kernel_name: by_32
dimensions: 1
global_size: 74 0 0
local_size: 37 0 0
arg_in: 1 uint 4000000001
arg_out: 0 buffer int[74] repeat -1

[test]
name: by_8 in groups of 37
kernel_name: by_8
dimensions: 1
global_size: 74 0 0
local_size: 37 0 0
arg_in: 1 uint 4000000001
arg_out: 0 buffer int[74] repeat -1
!*/

#define CHECK(condition) if (!(condition) && failed < 0) failed = __LINE__
#define INDEX (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))

int check(uint size, uint far) {
    int failed = -1;
    uint own = 1000 * (get_group_id(0) + 1), x = own + INDEX;
    CHECK(sub_group_shuffle(x, far + INDEX) - own < ITEMS);
    CHECK(sub_group_shuffle_down(x, 3) - own < ITEMS);
    CHECK(work_group_broadcast(x, far) - own < ITEMS);
    if (INDEX % 2 == 1) CHECK(sub_group_shuffle_xor(x, 1) == 0);
    return failed;
}

#define KERNEL(S) \
    __attribute__((intel_reqd_sub_group_size(S))) kernel void by_##S(global int *out, uint far) { \
        out[get_group_id(0) * ITEMS + INDEX] = check(S, far); \
    }
KERNEL(8)
kernel void by_32(global int *out, uint far) { out[get_group_id(0) * ITEMS + INDEX] = check(32, far); }
