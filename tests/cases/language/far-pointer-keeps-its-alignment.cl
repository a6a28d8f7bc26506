// Programs test alignment through a pointer's bits, also where they never follow the pointer.
/*!
[config]
name: far-pointer-keeps-its-alignment
clc_version_min: 12
dimensions: 1

[test]
kernel_name: k
global_size: 3 0 0
arg_out: 0 buffer uint[3] 4 8 12
!*/

kernel void k(global uint *out) {
    size_t i = get_global_id(0);
    out[i] = (size_t)(out + 10000001 + i) % 64;
}
