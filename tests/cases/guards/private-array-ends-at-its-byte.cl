/*!
[config]
name: private-array-ends-at-its-byte
clc_version_min: 11

[test]
name: run
kernel_name: test
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_out: 0 buffer uint[3] 7 0 0
arg_in: 1 buffer int[4] 5 6 1 0x40000001
!*/

// The rest of an array's last word is outside it, and so is an index that wraps around when scaled.
kernel void test(global uint *out, global const int *at)
{
    uchar bytes[6] __attribute__((aligned(4))) = {1, 2, 3, 4, 5, 6};
    bytes[at[0]] = 7;
    bytes[at[1]] = 8;
    out[0] = bytes[at[0]];
    out[1] = ((uint *)bytes)[at[2]];
    uint words[2] = {at[0], at[1]};
    out[2] = words[at[3]];
}
