// A program's variables share a buffer, but no access leaves one for another, and a `const` one never changes.
/*!
[config]
name: program-variables-stay-apart
kernel_name: test
build_options: -cl-std=CL3.0

[test]
name: one step past each end
dimensions: 1
global_size: 1 0 0
arg_in: 0 int 4
arg_out: 1 buffer int[7] 0 0 4 5 9 0 20
!*/

int first[4] = { 1, 2, 3, 4 }, second[4] = { 5, 6, 7, 8 };
char odd[3];
const int fixed[2] = { 9, 10 };
global int *pointers[] = { first, second };

kernel void test(int n, global int *out)
{
    first[n] = 99;
    second[3 - n] = 99;
    pointers[n & 1][n] = 99;
    ((global int *)fixed)[n - 4] = 99;
    odd[n - 1] = 99;
    out[0] = first[n];
    out[1] = pointers[1][3 - n];
    out[2] = first[n - 1];
    out[3] = second[n - 4];
    out[4] = fixed[n - 4];
    out[5] = odd[n - 1];
    out[6] = atomic_add((global int *)fixed + 1, n) + fixed[n - 3];
}
