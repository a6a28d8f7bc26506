// An offset or stride whose product with the element size is a multiple of 2^32 is out of range, not back
// at the start.
/*!
[config]
name: offsets-do-not-wrap
clc_version_min: 12
dimensions: 1

[test]
name: vector loads and stores
kernel_name: vectors
global_size: 1 0 0
arg_out: 0 buffer int[12] 0 0 0 0 0 0 0 0 0 1 2 3
arg_in: 1 buffer int[4] 1 2 3 4
arg_out: 1 buffer int[4] 1 2 3 4
arg_in: 2 uint 0x40000000

[test]
name: strided copy
kernel_name: strided
global_size: 1 0 0
local_size: 1 0 0
arg_out: 0 buffer uchar[6] 7 0 0 0 0 0
arg_in: 1 buffer uchar[2] 7 8
arg_in: 2 uint 0x40000000
!*/

kernel void vectors(global int4 *out, global int *data, uint far) {
    out[0] = vload4(far, data);
    out[1] = as_int4(vloada_half4(far, (global half *)data));
    out[2] = vload4(0, data - 1);
    vstore4((int4)9, far, data);
    vstore_half4((float4)9, far, (global half *)data);
}

kernel void strided(global uchar *out, global const uchar *in, uint far) {
    local uchar tile[6];
    event_t done = async_work_group_strided_copy(tile, in, 6, far, 0);
    wait_group_events(1, &done);
    for (int i = 0; i < 6; i++) out[i] = tile[i];
}
