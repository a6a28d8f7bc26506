// Sums that are exact in any order, and extremes, by the atomics of cl_ext_float_atomics.
/*!
[config]
name: float-atomics
kernel_name: test
build_options: -cl-std=CL3.0

[test]
name: values
dimensions: 1
global_size: 128 0 0
local_size: 32 0 0
arg_in: 0 buffer float[4] 0.5 0 1 -1000
arg_out: 0 buffer float[4] 2032.5 -128 -63 63.5
!*/

#pragma OPENCL EXTENSION cl_ext_float_atomics : enable

kernel void test(global atomic_float *all)
{
    local atomic_float part;
    float id = get_global_id(0);
    atomic_fetch_add_explicit(&part, id / 4, memory_order_relaxed, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_fetch_add_explicit(all, atomic_load_explicit(&part, memory_order_relaxed), memory_order_relaxed);
    atomic_fetch_sub_explicit(all + 1, 1.0f, memory_order_relaxed);
    atomic_fetch_min_explicit(all + 2, 64 - id, memory_order_relaxed);
    atomic_fetch_max_explicit(all + 3, id == 5 ? NAN : id / 2, memory_order_relaxed);
}
