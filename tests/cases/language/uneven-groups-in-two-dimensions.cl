// The smaller groups at the edges have their own sizes, dense local ids, barriers and collectives.
/*!
[config]
name: uneven-groups-in-two-dimensions
kernel_name: test
build_options: -cl-std=CL3.0

[test]
name: 5 by 3 in groups of 4 by 2
dimensions: 2
global_size: 5 3 0
local_size: 4 2 0
global_offset: 10 20 0
arg_out: 0 buffer int[15] 807 806 805 804 201  803 802 801 800 200  403 402 401 400 100
arg_out: 1 buffer int[15] 28 28 28 28 1  28 28 28 28 1  6 6 6 6 0
!*/

kernel void test(global int *mirrored, global int *sums)
{
    local int ids[8];
    int items = get_local_size(0) * get_local_size(1), id = get_local_id(1) * get_local_size(0) + get_local_id(0);
    ids[get_local_linear_id()] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    mirrored[get_global_linear_id()] = 100 * items + ids[items - 1 - id];
    sums[(get_global_id(1) - 20) * get_global_size(0) + get_global_id(0) - 10] = work_group_reduce_add(id);
}
