// Work-items that store the same value to one byte must not cancel each other.
/*!
[config]
name: same-byte-from-many-work-items
clc_version_min: 12
kernel_name: test

[test]
name: an even number of writers
dimensions: 1
global_size: 4096 0 0
local_size: 64 0 0
arg_in: 0 buffer uchar[5] 0 1 0 255 9
arg_out: 0 buffer uchar[5] 1 1 1 1 9
!*/

kernel void test(global uchar *flags)
{
    flags[get_global_id(0) % 4] = 1;
}
