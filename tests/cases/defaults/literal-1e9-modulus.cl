/*!
[config]
kernel_name: k
global_size: 1 0 0
local_size: 1 0 0

[test]
name: as PoCL computes it
arg_in: 0 buffer long[2] repeat 0
arg_out: 0 buffer long[2] 1000000007 788148153
arg_in: 1 buffer long[1] 123456789012345
!*/
kernel void k(global long *out, global const long *in) { const long MOD = 1e9 + 7; out[0] = MOD; out[1] = in[0] % MOD; }
