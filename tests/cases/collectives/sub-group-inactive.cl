// Ballots, votes and arithmetic count only the work-items that have taken the same branch.
// Each work-item gives the line of its first failed check, or -1.
/*!
[config]
name: sub-group-inactive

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
!*/

#define CHECK(condition) if (!(condition) && failed < 0) failed = __LINE__
#define INDEX (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))

int value(uint item) { return (int)((item + 1000 * get_group_id(0)) * 2654435761u >> 24) - 100; }

int check(uint size) {
    int failed = -1;
    uint lane = INDEX % size, first = INDEX - lane, count = min(size, (uint)ITEMS - first);
    int x = value(INDEX), sum = 0, before = 0, cluster = 0;
    uint same = 0, product = 1;
    for (uint i = 0; i < count; i++) {
        int other = value(first + i);
        if (other % 3 != x % 3) continue;
        same |= 1u << i;
        sum += other;
        if (i < lane) before += other;
        if (i <= lane) product *= other | 1;
        if (i / 4 == lane / 4) cluster ^= other;
    }
    uint lowest = 31 - clz(same & -same), below = same & ((1u << lane) - 1);
    switch (x % 3) {
    case 0: {
        uint4 lanes = sub_group_ballot(1);
        CHECK(all(lanes == (uint4)(same, 0, 0, 0)));
        CHECK(sub_group_ballot_bit_count(lanes) == popcount(same) && sub_group_inverse_ballot(lanes));
        CHECK(sub_group_ballot_exclusive_scan(lanes) == popcount(below));
        CHECK(sub_group_ballot_find_lsb(lanes) == lowest && sub_group_ballot_find_msb(lanes) == 31 - clz(same));
        CHECK((lanes & get_sub_group_lt_mask()).x == below && (lanes & get_sub_group_ge_mask()).x == same - below);
        CHECK(sub_group_non_uniform_reduce_add(x) == sum);
        break;
    }
    case 1:
        CHECK(sub_group_elect() == (lane == lowest));
        CHECK(sub_group_broadcast_first(x) == value(first + lowest));
        CHECK(sub_group_non_uniform_all_equal(x % 3));
        CHECK(!sub_group_non_uniform_any(x % 3 != 1));
        CHECK(sub_group_non_uniform_scan_exclusive_add(x) == before);
        break;
    case 2:
        CHECK(sub_group_non_uniform_scan_inclusive_mul((uint)x | 1) == product);
        CHECK(sub_group_clustered_reduce_xor(x, 4) == cluster);
        CHECK(sub_group_non_uniform_scan_exclusive_logical_and(0) == (lane == lowest));
        break;
    }
    return failed;
}

#define KERNEL(S) \
    __attribute__((intel_reqd_sub_group_size(S))) kernel void by_##S(global int *out) { \
        out[get_group_id(0) * ITEMS + INDEX] = check(S); \
    }
KERNEL(8)
KERNEL(16)
kernel void by_32(global int *out) { out[get_group_id(0) * ITEMS + INDEX] = check(32); }
