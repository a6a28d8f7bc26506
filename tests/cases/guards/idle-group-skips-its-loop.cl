// A loop with a barrier is not entered by a group in which every work-item has returned.
/*!
[config]
name: idle-group-skips-its-loop
clc_version_min: 12
kernel_name: test

[test]
name: a step of zero
dimensions: 1
global_size: 8 0 0
local_size: 4 0 0
arg_in: 0 buffer int[8] 7 7 7 7 7 7 7 7
arg_out: 0 buffer int[8] 7 7 7 7 7 7 7 7
arg_in: 1 int 0

[test]
name: a step of four
dimensions: 1
global_size: 8 0 0
local_size: 4 0 0
arg_in: 0 buffer int[8] 7 7 7 7 7 7 7 7
arg_out: 0 buffer int[8] 7 10 10 10 7 10 10 10
arg_in: 1 int 4
!*/

kernel void test(global int *data, int step)
{
    if (step * get_local_id(0) == 0) return;
    for (int i = 0; i < 10; i += step) {
        data[get_global_id(0)]++;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
