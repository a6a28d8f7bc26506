// Work-items that return early skip the rest, whole groups too; the others still meet at each barrier.
/*!
[config]
name: return-before-barrier
clc_version_min: 12
kernel_name: test

[test]
name: a full, a partial and an empty group
dimensions: 1
global_size: 24 0 0
local_size: 8 0 0
arg_in: 0 buffer int[24] 1 4 7 10 13 16 19 22 25 28 31 34 37 40 43 46 49 52 55 58 61 64 67 70
arg_out: 0 buffer int[24] 44 68 92 116 140 140 92 44 202 121 31 34 37 40 43 46 49 52 55 58 61 64 \
    67 70
arg_in: 1 uint 11
arg_in: 2 int 3
!*/

kernel void test(global int *data, uint count, int rounds)
{
    local int tile[8];
    uint id = get_global_id(0), l = get_local_id(0);
    if (id >= count) return;
    int v = data[id];
    for (int round = 0; round < rounds; round++) {
        tile[l] = v;
        barrier(CLK_LOCAL_MEM_FENCE);
        v += tile[(l + 1) % 8];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    data[id] = v;
}
