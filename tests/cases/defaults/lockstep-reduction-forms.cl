// Reductions whose last steps have volatile local memory and no barrier, in the forms that real code takes.
/*!
[config]
name: lockstep-reduction-forms

[test]
name: a helper with a volatile parameter, in groups of 16
kernel_name: helper
global_size: 32 0 0
local_size: 16 0 0
arg_out: 0 buffer int[2] 703 883

[test]
name: a helper with a volatile parameter, in groups of 64
kernel_name: helper
global_size: 128 0 0
local_size: 64 0 0
arg_out: 0 buffer int[2] 3185 3136

[test]
name: a helper with a volatile parameter, in groups of 256
kernel_name: helper
global_size: 512 0 0
local_size: 256 0 0
arg_out: 0 buffer int[2] 12749 12773

[test]
name: a helper with a volatile parameter, in groups of 1024
kernel_name: helper
global_size: 2048 0 0
local_size: 1024 0 0
arg_out: 0 buffer int[2] 51140 51221

[test]
name: a loop with a run-time count, for each 8 work-items
kernel_name: looped
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer int[8] 329 374 419 464 408 352 397 442
arg_in: 1 int 8

[test]
name: a loop with a run-time count, for each warp
kernel_name: looped
global_size: 128 0 0
local_size: 128 0 0
arg_out: 0 buffer int[4] 1586 1599 1612 1524
arg_in: 1 int 32

[test]
name: each warp of a folded group reduces its own floats
kernel_name: each_warp
global_size: 512 0 0
local_size: 512 0 0
arg_out: 0 buffer float[16] 1586 1599 1612 1524 1638 1651 1563 1576 1589 1602 1615 1628 1540 1654 1566 1579

[test]
name: the least value and its place, in a struct
kernel_name: least
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer int[2] 2 41

[test]
name: the greatest value, stored only if it is greater
kernel_name: greatest
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer int[1] 100

[test]
name: after an early return
kernel_name: returns_early
global_size: 128 0 0
local_size: 128 0 0
arg_out: 0 buffer int[1] 3185

[test]
name: rows of a two-dimensional group
kernel_name: rows
dimensions: 2
global_size: 16 8 0
local_size: 16 8 0
arg_out: 0 buffer int[4] 1586 1599 1612 1524

[test]
name: a wavefront of 64
kernel_name: wavefront
global_size: 128 0 0
local_size: 128 0 0
arg_out: 0 buffer int[1] 6321

[test]
name: vectors and longs
kernel_name: wide
global_size: 32 0 0
local_size: 32 0 0
arg_out: 0 buffer long[3] 1586 32 6811818131456
!*/
// These are the numbers 0 to 100 in a scrambled order, over and over.
int value(int i) { return i * 37 % 101; }

#define STEPS(step) step(16); step(8); step(4); step(2); step(1)

void reduce_warp(volatile local int *s, int t, int size) {
    if (size >= 64) s[t] += s[t + 32];
    if (size >= 32) s[t] += s[t + 16];
    s[t] += s[t + 8];
    s[t] += s[t + 4];
    s[t] += s[t + 2];
    s[t] += s[t + 1];
}

kernel void helper(global int *out) {
    local int s[1024];
    int t = get_local_id(0);
    int size = get_local_size(0);
    s[t] = value(get_global_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int half_size = size / 2; half_size > 32; half_size /= 2) {
        if (t < half_size) s[t] += s[t + half_size];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t < 32) reduce_warp(s, t, size);
    if (t == 0) out[get_group_id(0)] = s[0];
}

kernel void looped(global int *out, int width) {
    volatile local int s[128];
    int t = get_local_id(0);
    s[t] = value(t);
    for (int distance = width / 2; distance > 0; distance >>= 1)
        if (t % width < distance) s[t] += s[t + distance];
    if (t % width == 0) out[t / width] = s[t];
}

kernel void each_warp(global float *out) {
    local float all[512];
    int t = get_local_id(0);
    int lane = t & 31;
    all[t] = value(t);
    volatile local float *s = all + (t - lane);
#define EXCHANGE(n) s[lane] += s[lane ^ n]
    STEPS(EXCHANGE);
    if (lane == 31) out[t / 32] = all[t - 7];
}

typedef struct {
    int value;
    int place;
} Best;

kernel void least(global int *out) {
    volatile local Best s[64];
    int t = get_local_id(0);
    s[t] = (Best){value(t + 1), t + 1};
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < 32) {
        for (int distance = 32; distance > 0; distance /= 2) {
            Best own = s[t];
            Best other = s[t + distance];
            s[t] = other.value < own.value ? other : own;
        }
    }
    if (t < 2) out[t] = t ? s[0].place : s[0].value;
}

kernel void greatest(global int *out) {
    volatile local int s[64];
    int t = get_local_id(0);
    s[t] = value(t);
    barrier(CLK_LOCAL_MEM_FENCE);
#define KEEP_GREATER(n) if (t < n && s[t + n] > s[t]) s[t] = s[t + n]
    KEEP_GREATER(32);
    STEPS(KEEP_GREATER);
    if (t == 5) *out = s[0];
}

#define ADD(n) s[t] += s[t + n]

kernel void returns_early(global int *out) {
    volatile local int s[128];
    int t = get_local_id(0);
    s[t] = value(t);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t >= 32) return;
    ADD(32);
    STEPS(ADD);
    if (t) return;
    *out = s[0];
}

kernel void rows(global int *out) {
    volatile local int s[128];
    int t = get_local_id(1) * 16 + get_local_id(0);
    s[t] = value(t);
    if (get_local_id(1) % 2 == 0) {
        STEPS(ADD);
        if (get_local_id(0) == 0) out[t / 32] = s[t];
    }
}

kernel void wavefront(global int *out) {
    volatile local int s[128];
    int t = get_local_id(0);
    s[t] = value(t);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < 64) {
        ADD(64);
        ADD(32);
        STEPS(ADD);
    }
    if (t == 0) *out = s[0];
}

kernel void wide(global long *out) {
    volatile local int2 pairs[32];
    volatile local long longs[32];
    int t = get_local_id(0);
    pairs[t] = (int2)(value(t), 1);
    longs[t] = (long)value(t) << 32;
#define EXCHANGE_BOTH(n) pairs[t] += pairs[t ^ n]; longs[t] += longs[t ^ n]
    STEPS(EXCHANGE_BOTH);
    if (t == 9) vstore3((long3)(pairs[0].x, pairs[0].y, longs[0]), 0, out);
}
