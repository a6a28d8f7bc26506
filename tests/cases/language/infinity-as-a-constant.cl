// A compiler with fast math, as Metal's is under wgpu, folds any use of an infinity that it can see.
/*!
[config]
global_size: 6 0 0

[test]
name: compared with INFINITY
kernel_name: compare
arg_out: 0 buffer int[6] 0 1 0 1 0 1
arg_in: 1 buffer float[6] nan inf -inf 1 3e38 0
arg_in: 2 buffer float[6] 1 1 1 2 0 inf

[test]
name: added to INFINITY
kernel_name: add
arg_out: 0 buffer float[6] nan inf nan inf inf inf
arg_in: 1 buffer float[6] nan inf -inf 1 -3e38 0

[test]
name: a search that starts from INFINITY
kernel_name: least_above
arg_out: 0 buffer float[6] inf inf 0 3e38 inf 1
arg_in: 1 buffer float[6] nan inf -inf 1 3e38 0
!*/

kernel void compare(global int *out, global const float *x, global const float *y)
{
    int i = get_global_id(0);
    float t = y[i] > 1.5f ? INFINITY : x[i];
    out[i] = t == INFINITY;
}

kernel void add(global float *out, global const float *x)
{
    out[get_global_id(0)] = x[get_global_id(0)] + INFINITY;
}

kernel void least_above(global float *out, global const float *x)
{
    float least = INFINITY;
    for (int i = 0; i < get_global_size(0); i++)
        if (x[i] > x[get_global_id(0)] && x[i] < least) least = x[i];
    out[get_global_id(0)] = least;
}
