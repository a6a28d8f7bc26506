// Code that relies on lockstep and leaves out `volatile`, as early compilers allowed.
/*!
[config]
name: lockstep-not-volatile

[test]
name: an unrolled reduction
kernel_name: unrolled
global_size: 128 0 0
local_size: 64 0 0
arg_out: 0 buffer int[2] 3185 3136
arg_in: 1 int 100

[test]
name: a reduction in a loop with a run-time count
kernel_name: looped
global_size: 32 0 0
local_size: 32 0 0
arg_out: 0 buffer int[1] 1586
arg_in: 1 int 32

[test]
name: reductions of a run-time width
kernel_name: segments
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer int[4] 703 883 760 839
arg_in: 1 int 16

[test]
name: a maximum, with a test that short-circuits
kernel_name: greatest
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer int[1] 100

[test]
name: a scan in the last warp
kernel_name: last_warp
global_size: 256 0 0
local_size: 256 0 0
arg_out: 0 buffer int[32] 6 49 129 145 198 288 314 377 477 513 586 595 641 724 743 799 892 921 987 989 1028 1104 1116 1165 1251 1273 1332 1428 1460 1529 1534 1576

[test]
name: a sort by ranks, whose last store has an index from memory
kernel_name: sort
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer int[16] 0 3 10 13 20 30 37 40 47 50 57 67 74 77 84 94

[test]
name: fences in place of volatile
kernel_name: fenced
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer int[8] 329 374 419 464 408 352 397 442
arg_in: 1 int 8
!*/
// These are the numbers 0 to 100 in a scrambled order, over and over.
int value(int i) { return i * 37 % 101; }

kernel void unrolled(global int *out, int n) {
    local int s[64];
    int t = get_local_id(0);
    s[t] = value(get_global_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_global_id(0) >= n) return;
    if (t < 32) s[t] += s[t + 32];
    if (t < 16) s[t] += s[t + 16];
    if (t < 8) s[t] += s[t + 8];
    if (t < 4) s[t] += s[t + 4];
    if (t < 2) s[t] += s[t + 2];
    if (t < 1) out[get_group_id(0)] = s[0] + s[1];
}

kernel void looped(global int *out, int n) {
    local int s[32];
    int t = get_local_id(0);
    s[t] = value(t);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = n / 2; distance > 0; distance /= 2)
        if (t < distance) s[t] += s[t + distance];
    if (t == 0) *out = s[0];
}

kernel void segments(global int *out, int width) {
    local int s[64];
    int t = get_local_id(0);
    int lane = t & (width - 1);
    s[t] = value(t);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = width / 2; distance > 0; distance /= 2)
        if (lane < distance) s[t] += s[t + distance];
    if (lane == 0) out[t / width] = s[t];
}

kernel void greatest(global int *out) {
    local int s[64];
    int t = get_local_id(0);
    s[t] = value(t);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 32; distance > 0; distance /= 2)
        if (t < distance && s[t + distance] > s[t]) s[t] = s[t + distance];
    if (t == 0) *out = s[0];
}

kernel void last_warp(global int *out) {
    local int s[32];
    int lane = get_local_id(0) - 224;
    if (lane < 0) return;
    s[lane] = value(get_local_id(0));
    for (int distance = 1; distance < 32; distance *= 2)
        if (lane >= distance) s[lane] += s[lane - distance];
    out[lane] = s[lane];
}

kernel void sort(global int *out) {
    local int keys[16];
    local int items[16];
    int t = get_local_id(0);
    if (t < 16) {
        keys[t] = value(t);
        items[t] = value(t);
        int rank = 0;
        for (int i = 0; i < 16; i++) rank += keys[i] < keys[t];
        items[rank] = items[t];
        out[t] = items[t];
    }
}

kernel void fenced(global int *out, int width) {
    local int s[64];
    int t = get_local_id(0);
    s[t] = value(t);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int place = width - 2; place >= 0; place--) {
        if (t % width == place) s[t] += s[t + 1];
        mem_fence(CLK_LOCAL_MEM_FENCE);
    }
    if (t % width == 0) out[t / width] = s[t];
}
