// A pointer that has strayed far from its object, and is kept in memory, reaches no object wherever it is moved next.
/*!
[config]
name: stored-pointer-stays-lost
clc_version_min: 12
kernel_name: test

[test]
name: moved through the addresses that the objects have
dimensions: 1
global_size: 1 0 0
arg_in: 0 buffer int[2] 0 1
arg_out: 0 buffer int[2] 0 7
!*/

kernel void test(global int *out)
{
    int near[128], other[128];
    for (int i = 0; i < 128; i++) near[i] = other[i] = 7;
    int *slots[3] = { near, near, other };
    slots[out[0]] += 1 << 24;
    int seen = 0;
    for (int step = 0; step < 2 << 20; step += 64) {
        slots[out[1]] = slots[out[0]] + step;
        seen |= *slots[out[1]];
    }
    out[1] = *slots[2 * out[1]];
    out[0] = seen;
}
