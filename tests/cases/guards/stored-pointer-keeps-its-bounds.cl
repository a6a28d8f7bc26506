// A pointer kept in memory or rebuilt from an integer still belongs to its own object, or to none.
/*!
[config]
name: stored-pointer-keeps-its-bounds
clc_version_min: 12
kernel_name: test

[test]
name: near and far
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_out: 0 buffer int[7] 0 12 0 0 22 0 0
arg_in: 1 buffer int[2] 11 12
arg_out: 1 buffer int[2] 11 12
arg_in: 2 buffer int[2] 21 22
arg_out: 2 buffer int[2] 21 22
arg_in: 3 int 1
!*/

kernel void test(global int *out, global int *a, global int *b, int one)
{
    global int *table[3] = {a, a + 100, b};
    out[0] = *table[one];
    out[1] = table[one][-99];
    for (int far = 1 << 10; far < 1 << 30; far += 1 << 18) {
        table[one] = a + far;
        out[2] |= *table[one];
        *table[one] = 5;
    }
    out[3] = *(global int *)(size_t)(16 * one);
    out[4] = *(global int *)((size_t)b + 4 * one);
    out[5] = *(global int *)((size_t)b + 8 * one);
    out[6] = table[3 * one] != 0;
}
