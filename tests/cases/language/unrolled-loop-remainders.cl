// Counted loops run exactly their iterations, whatever is left over from unrolling and however near the limit they end.
/*!
[config]
name: unrolled-loop-remainders
clc_version_min: 12
kernel_name: test

[test]
name: counts round eight
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_out: 0 buffer int[40] 0 0 0 0 0 0 0 0 0 0 0 1 0 0 1 91 12 27 21 7 140 15 35 28 8 204 18 44 \
    36 9 1240 51 135 45 16 3795 100 275 45 23
arg_in: 1 buffer int[8] -3 0 1 7 8 9 16 23
!*/

kernel void test(global int *out, global const int *counts)
{
    int n = counts[get_global_id(0)], a = 0, b = 0, c = 0, d = 0, e = 0;
    for (int i = 0; i < n; i++) a += i * i;
    for (int i = n; i > 0; i -= 3) b += i;
    for (int i = 2; i <= n; i++) c += i;
    for (int i = 0; i < n && d <= 40; i++) d += i;
    for (uint i = UINT_MAX - max(n, 0); i < UINT_MAX; i++) e++;
    global int *o = out + 5 * get_global_id(0);
    o[0] = a, o[1] = b, o[2] = c, o[3] = d, o[4] = e;
}
