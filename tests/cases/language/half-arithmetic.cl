// Halves in memory are words to WGSL, and the naga of Firefox and Deno has refused the cast between the two.
/*!
[config]
kernel_name: sums
global_size: 6 0 0

[test]
name: sums round to even, and overflow
arg_in: 0 buffer half[6] 1.5 2048 2048 -0.25 65504 nan
arg_in: 1 buffer half[6] 1.5 1 3 0.25 16 1
arg_out: 0 buffer half[6] 3 2048 2052 0 inf nan
arg_out: 2 buffer int[6] 0 0 0 1 0 0
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void sums(global half *x, global const half *y, global int *was_less)
{
    int i = get_global_id(0);
    was_less[i] = x[i] < y[i];
    x[i] += y[i];
}
