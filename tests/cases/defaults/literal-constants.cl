// Constant expressions with plain literals are computed in double.
// The expected values are PoCL's.
/*!
[config]
kernel_name: run

[test]
name: values
dimensions: 1
global_size: 1 0 0
arg_out: 0 buffer long[17] 1000000009 100000001 1099511627775 2 1414213562373095 3141592653589793 34359738369 \
    0 0 1 1 1 888 2 16777217 4609434218613702656 10000000001
arg_in: 1 buffer int[1] 1
!*/

constant long table[] = {1e9 + 7, 1e9 + 9};
enum { SCALE = (int)(1e8 + 1) };

kernel void run(global long *out, global const int *n) {
    *out++ = table[n[0]];
    *out++ = SCALE;
    *out++ = (long)pow(2.0, 40) - 1;
    *out++ = (long)(log(1000.0) / log(10.0));
    *out++ = (long)(sqrt(2.0) * 1e15);
    *out++ = (long)(M_PI * 1e15);
    *out++ = (long)exp2(35.0) + 1;
    *out++ = 0.1 + 0.2 == 0.3;
    *out++ = 0.1f == 0.1;
    *out++ = 1.0 + DBL_EPSILON > 1.0;
    *out++ = DBL_MAX < HUGE_VAL && DBL_MIN > 0;
    *out++ = 1e-50 * 1e50 > 0.5;
    *out++ = sizeof(0.5) + 10 * sizeof(n[0] * 0.5) + 100 * sizeof(1.0f * n[0] * 0.5);
    *out++ = _Generic(0.5, float: 1, default: 2);
    *out++ = (long)((__typeof__(0.5))n[0] + 16777216);
    *out++ = as_long(1.5);
    *out++ = ((long2)(16777217.0, 1e10 + 1)).y;
}
