/*!
[config]
name: contraction-off
clc_version_min: 11

[test]
name: run
kernel_name: test
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_out: 0 buffer float[2] 0.0 0.0
arg_in: 1 buffer float[4] 4097.0 16785408.0 4099.0 -16801800.0
!*/

// Both squares are odd and above 2^24. Fused with the sum, each would leave 1.
#pragma OPENCL FP_CONTRACT OFF
kernel void test(global float *out, global const float *x)
{
    out[0] = x[0] * x[0] - x[1];
    out[1] = x[2] * x[2] + x[3];
}
