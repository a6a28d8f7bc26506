// The work-item and integer functions that came with OpenCL 2.0.
/*!
[config]
name: newer-work-item-functions
kernel_name: test
build_options: -cl-std=CL3.0

[test]
name: two rows
dimensions: 2
global_size: 4 2 0
local_size: 2 2 0
global_offset: 5 7 0
arg_out: 0 buffer int[8] 3220 21 120 21 222 23 122 23
arg_out: 1 buffer int[4] 8 7 40 64
!*/

kernel void test(global int *out, global int *zeros)
{
    size_t id = get_global_linear_id();
    out[id] = 100 * ctz((uint)id) + 10 * get_enqueued_local_size(1) + get_local_linear_id();
    if (id == 0) vstore4((int4)(ctz((char)id), ctz((char)(id - 128)), ctz((id + 1L) << 40), ctz((ulong)id)), 0, zeros);
}
