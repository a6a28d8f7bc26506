// Offsets that overflow when they are added stay out of range, in a loop too.
/*!
[config]
name: offset-sums-do-not-wrap
clc_version_min: 12
kernel_name: test

[test]
name: sums of 2^32
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_out: 0 buffer int[5] 0 0 0 0 7
arg_in: 1 buffer uchar[2] 7 8
arg_in: 2 int -2147483648
arg_in: 3 int 1073741824
arg_in: 4 int 4
!*/

kernel void test(global int *out, global const uchar *in, int least, int quarter, int four)
{
    out[0] = (in + least)[least];
    out[1] = (in + quarter + quarter + quarter)[quarter];
    global const uchar *p = in;
    for (int i = 0; i < four; i++) p += quarter;
    out[2] = *p;
    out[3] = ((global const uchar (*)[4])in)[quarter][1];
    out[4] = (in + quarter)[-quarter];
}
