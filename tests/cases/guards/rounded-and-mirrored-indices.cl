// An index that is rounded or mirrored keeps its guard when some work-items are out of range.
/*!
[config]
name: rounded-and-mirrored-indices
clc_version_min: 12
kernel_name: test

[test]
name: each just past an end
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_out: 0 buffer int[8] 3 3 3 3 0 0 0 0
arg_out: 1 buffer int[8] 3 3 3 3 0 0 0 0
arg_out: 2 buffer int[8] 0 0 0 4 4 4 4 0
arg_out: 3 buffer int[8] 0 6 5 4 3 2 1 2
arg_in: 4 buffer int[6] 1 2 3 4 5 6
!*/

kernel void test(global int *rounded, global int *truncated, global int *masked, global int *mirrored,
                 global const int *in)
{
    local int table[6];
    int id = get_local_id(0);
    if (id < 6) table[id] = in[id];
    barrier(CLK_LOCAL_MEM_FENCE);

    int negative = id - 7;
    int straddling = id - 6;
    rounded[id] = table[id - id % 4 + 2];
    truncated[id] = table[negative - negative % 4 + 6];
    masked[id] = table[negative - (negative & 3) + 7];
    mirrored[id] = table[straddling < 0 ? -straddling : straddling];
}
