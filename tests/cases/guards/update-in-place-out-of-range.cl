// A cell that a loop updates in place reads as zero in every iteration if it is out of range, and is untouched if the loop never stores.
/*!
[config]
name: update-in-place-out-of-range
clc_version_min: 12
kernel_name: test

[test]
name: no, one and several iterations
dimensions: 1
global_size: 4 0 0
local_size: 4 0 0
arg_out: 0 buffer int[4] 0 20 63 0
arg_in: 1 buffer int[3] 10 20 30
arg_out: 1 buffer int[3] 10 23 36
!*/

kernel void test(global int *seen, global int *cells)
{
    int i = get_global_id(0), sum = 0;
    for (int k = 0; k < i; k++) {
        sum += cells[i];
        cells[i] += 3;
    }
    seen[i] = sum;
}
