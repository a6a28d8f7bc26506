// An array starts as zero even where a jump passes its declaration.
/*!
[config]
name: jump-past-a-declaration
kernel_name: test

[test]
name: eight groups
dimensions: 1
global_size: 8 0 0
local_size: 1 0 0
arg_in: 0 int 3
arg_out: 1 buffer int[8] repeat 3
!*/

kernel void test(int n, global int *out)
{
    switch (n) {
        int first[8];
    default:
        if (n > 0) goto past;
        int second[8];
    past:
        first[n] += 1;
        second[n] += 2;
        out[get_global_id(0)] = first[6 - n] + second[6 - n];
    }
}
