// A generic pointer is guarded by the object that it has, and a cast to another space reaches nothing.
/*!
[config]
name: generic-pointers-stay-in-their-object
kernel_name: test
build_options: -cl-std=CL3.0

[test]
name: three spaces
dimensions: 1
global_size: 3 0 0
local_size: 3 0 0
arg_in: 0 buffer int[1] 10
arg_out: 0 buffer int[1] 10
arg_out: 1 buffer int[9] 0 10 10  21 0 20  31 0 30
!*/

kernel void test(global int *far, global int *out)
{
    local int near[2];
    int id = get_local_id(0), own[3] = { 30, 31, 32 };
    if (id < 2) near[id] = 20 + id;
    barrier(CLK_LOCAL_MEM_FENCE);
    int *p = id == 0 ? (int *)far : id == 1 ? near : (int *)own;
    p[id + 1] = 99;
    p[-1] = 99;
    if (id > 0) *(global int *)p = 99;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[3 * id] = p[1] + p[id + 1];
    out[3 * id + 1] = *(global int *)p;
    out[3 * id + 2] = *p;
}
