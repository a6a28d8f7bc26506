// Each work-item runs its own number of iterations of a loop that holds a barrier.
/*!
[config]
name: barrier-in-loops-of-unequal-length
clc_version_min: 12
kernel_name: test

[test]
name: one to eight iterations
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_out: 0 buffer int[8] 10 21 21 34 48 63 1063 1063
!*/

kernel void test(global int *out)
{
    int l = get_local_id(0), sum = 0;
    for (int i = 0; i <= l; i++) {
        if (i == 2) continue;
        if (i == 6) { sum += 1000; break; }
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += 10 + i;
    }
    out[l] = sum;
}
