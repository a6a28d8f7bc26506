// A generic pointer keeps its space and object through choices, memory and integers.
/*!
[config]
name: generic-pointers-at-run-time
kernel_name: test
build_options: -cl-std=CL3.0

[test]
name: three spaces
dimensions: 1
global_size: 3 0 0
local_size: 3 0 0
arg_in: 0 buffer int[2] 10 11
arg_out: 1 buffer int[18] 1 10 11 11 1 2  2 20 21 21 1 1  4 30 31 31 1 2
!*/

struct holder { int *pointers[3]; };

kernel void test(global int *far, global int *out)
{
    local int near[2];
    int id = get_local_id(0), own[2] = { 30, 31 };
    if (id < 2) near[id] = 20 + id;
    barrier(CLK_LOCAL_MEM_FENCE);
    struct holder all = { { far, near, own } };
    int *p = all.pointers[id];
    int *chosen = id == 0 ? (int *)far : id == 1 ? near : (int *)own;
    out += 6 * id;
    out[0] = (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + 4 * (to_private(p) != NULL);
    out[1] = *p;
    out[2] = *(int *)((uintptr_t)p + sizeof(int));
    out[3] = vload2(0, chosen).y;
    out[4] = p == chosen && (p == far) == (id == 0) && &p[1] - chosen == 1;
    out[5] = get_fence(p);
}
