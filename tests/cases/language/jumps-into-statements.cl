// A goto or a case label may lead backwards, into a loop, or from one arm of an if into another.
/*!
[config]
name: jumps-into-statements
clc_version_min: 12
kernel_name: test
dimensions: 1
global_size: 8 0 0

[test]
name: values
arg_out: 0 buffer int[32] 29 522 7 100 32 512 2 11 26 315 5 10 26 518 8 10 206 522 16 10 224 524 3 600 188 522 19 107 188 524 6 600
arg_in: 1 int 3
!*/

int duff(int count)
{
    int sum = 0, trips = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { sum = sum * 2 + 1;
    case 3:      sum += 10;
    case 2:      sum *= 3;
    case 1:      sum -= 1;
            } while (--trips > 0);
    }
    return sum;
}

int tangle(int n)
{
    int trail = 0, k = 0;
    if (n & 1) goto inside;
    for (k = 1; k < 4; k++) {
        trail += 100;
inside:
        if (k == n) goto other_arm;
        if (k & 1) {
            trail += 7;
        } else {
            trail *= 2;
other_arm:
            trail += 1;
        }
    }
    return trail;
}

int collatz(int n)
{
    int steps = 0;
top:
    if (n == 1) return steps;
    steps++;
    if (n & 1) goto odd;
    n /= 2;
    goto top;
odd:
    n = 3 * n + 1;
    goto top;
}

int ranges(long n)
{
    int r = 0;
    switch (n) {
    case 1L << 32: r += 1;
    case (2L << 32) ... (4L << 32): r += 10; break;
    default: r = 500;
    shared:
    case 0: r += 100; break;
    case 6L << 32: r = 7; goto shared;
    }
    return r;
}

kernel void test(global int *out, int three)
{
    int i = get_global_id(0);
    vstore4((int4)(duff(i + three), tangle(i), collatz(i + three), ranges((long)i << 32)), i, out);
}
