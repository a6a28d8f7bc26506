// A read out of range gives zero, and not what the loop's last turn read.
/*!
[config]
name: read-in-a-loop-is-zero-each-time
clc_version_min: 11
dimensions: 1
global_size: 1 0 0

[test]
name: words, vectors and atomics
kernel_name: test
arg_out: 0 buffer int[15] 5 5 5  0 0 0  6 8 6  0 0 0  0 0 0
arg_in: 1 buffer int[2] 5 6
arg_in: 2 buffer int4[2] 1 1 1 2  2 2 2 2
arg_in: 3 buffer int[2] 5 6
arg_in: 4 buffer int[5] 0 2 1 -1 1000
arg_in: 5 int 5
!*/

kernel void test(global int *out, global const int *words, global const int4 *vectors, global int *counters,
                 global const int *at, int turns) {
    #pragma unroll 1
    for (int i = 0; i < turns; i++) {
        int4 v = vectors[at[i]];
        out[3 * i] = words[at[i]];
        out[3 * i + 1] = v.x + v.y + v.z + v.w;
        out[3 * i + 2] = atomic_inc(counters + at[i]);
    }
}
