// Loops that retry an atomic lose no update and give the old value, in each of their usual forms.
/*!
[config]
name: compare-and-swap-loops
clc_version_min: 12

[test]
name: sums of floats, one of them past the end
kernel_name: sums
dimensions: 1
global_size: 512 0 0
local_size: 64 0 0
arg_in: 0 buffer float[4] 1 2 1000 3
arg_out: 0 buffer float[4] 257 1026 488 131
arg_in: 1 buffer int[2] 0 0
arg_out: 1 buffer int[2] 262656 0

[test]
name: a sum beside integer atomics, and a maximum
kernel_name: mixed
dimensions: 1
global_size: 512 0 0
local_size: 64 0 0
arg_in: 0 buffer uint[3] 0 0 0
arg_out: 0 buffer uint[3] 1140850688 512 1140817920
!*/

void add_rereading(volatile global float *p, float value)
{
    union { uint bits; float number; } old, sum;
    do {
        old.number = *p;
        sum.number = old.number + value;
    } while (atomic_cmpxchg((volatile global uint *)p, old.bits, sum.bits) != old.bits);
}

float add_carrying(volatile global float *p, float value)
{
    uint seen = as_uint(*p), guess;
    do {
        guess = seen;
        seen = atomic_cmpxchg((volatile global uint *)p, guess, as_uint(value + as_float(guess)));
    } while (seen != guess);
    return as_float(seen);
}

void subtract(volatile global int *p, float value)
{
    for (;;) {
        int old = atomic_add(p, 0);
        if (atomic_cmpxchg(p, old, as_int(as_float(old) - value)) == old) break;
    }
}

void add_borrowing(volatile global float *p, float value)
{
    do value = atomic_xchg(p, atomic_xchg(p, 0.0f) + value);
    while (value != 0.0f);
}

kernel void sums(global float *totals, global int *olds)
{
    add_rereading(&totals[0], 0.5f);
    add_borrowing(&totals[3], 0.25f);
    atomic_add(&olds[0], (int)add_carrying(&totals[1], 2.0f));
    subtract((global int *)&totals[2], 1.0f);
    atomic_add(&olds[1], (int)add_carrying(&totals[4 + get_global_id(0)], 2.0f));
}

kernel void mixed(volatile global uint *words)
{
    add_rereading((volatile global float *)&words[0], 1.0f);
    atomic_inc(&words[1]);
    uint old;
    do old = words[2];
    while (atomic_cmpxchg(&words[2], old, as_uint(fmax(as_float(old), (float)get_global_id(0)))) != old);
}
