/*!
[config]
kernel_name: k
global_size: 1 0 0
local_size: 1 0 0

[test]
name: as PoCL computes it
arg_in: 0 buffer int[1] repeat 0
arg_out: 0 buffer int[1] 9
arg_in: 1 buffer uint[1] 4294967290
!*/
kernel void k(global int *out, global const uint *in) { out[0] = (int)(in[0] / 4294967296.0 * 10); }
