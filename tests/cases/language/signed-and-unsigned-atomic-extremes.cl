// One buffer takes both signed and unsigned atomic minima and maxima.
/*!
[config]
name: signed-and-unsigned-atomic-extremes
clc_version_min: 12
kernel_name: test

[test]
name: values round zero
dimensions: 1
global_size: 64 0 0
local_size: 16 0 0
arg_in: 0 buffer int[4] 0 0 -1 0
arg_out: 0 buffer int[4] -20 43 0 -1
!*/

kernel void test(global int *cells)
{
    int v = (int)get_global_id(0) - 20;
    atomic_min(cells, v);
    atomic_max(cells + 1, v);
    atomic_min((global uint *)cells + 2, (uint)v);
    atomic_max((global uint *)cells + 3, (uint)v);
}
