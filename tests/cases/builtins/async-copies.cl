// Copies are shared among all dimensions of a group, and move vectors of three as vectors of four.
/*!
[config]
name: async-copies
clc_version_min: 12
dimensions: 1

[test]
name: bytes, by a 2D group
kernel_name: reverse
dimensions: 2
global_size: 3 2 0
local_size: 3 2 0
arg_out: 0 buffer uchar[13] 13 12 11 10 9 8 7 6 5 4 3 2 1
arg_in: 1 buffer uchar[13] 1 2 3 4 5 6 7 8 9 10 11 12 13

[test]
name: strided vectors of three
kernel_name: gather
global_size: 4 0 0
local_size: 4 0 0
arg_out: 0 buffer int[12] 0 1 2 3 8 9 10 11 16 17 18 19
arg_in: 1 buffer int[20] 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19
!*/

kernel void reverse(global uchar *out, global const uchar *in) {
    local uchar forwards[13], backwards[13];
    prefetch(in, 13);
    event_t halves[2];
    halves[0] = async_work_group_copy(forwards, in, 7, 0);
    halves[1] = async_work_group_copy(forwards + 7, in + 7, 6, 0);
    wait_group_events(2, halves);
    if (get_local_id(0) == 2 && get_local_id(1) == 1)
        for (int i = 0; i < 13; i++) backwards[i] = forwards[12 - i];
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t done = async_work_group_copy(out, backwards, 13, 0);
    wait_group_events(1, &done);
}

kernel void gather(global int3 *out, global const int3 *in) {
    local int3 tile[3];
    event_t done = async_work_group_strided_copy(tile, in, 3, 2, 0);
    wait_group_events(1, &done);
    done = async_work_group_copy(out, tile, 3, 0);
    wait_group_events(1, &done);
}
