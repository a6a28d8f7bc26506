// A float or an integer is compared with a plain literal exactly.
// The expected values are PoCL's.
/*!
[config]
kernel_name: run

[test]
name: values
dimensions: 1
global_size: 8 0 0
arg_out: 0 buffer int[136] 0 0 1 1 0 1 1 1 0 1 0 0 1 1 1 0 1 0 1 1 1 0 1 1 1 0 0 1 0 1 1 1 0 1 0 0 1 1 0 1 1 1 \
    0 0 0 0 1 1 1 1 1 0 0 0 0 1 1 1 1 0 0 0 1 0 1 0 1 1 0 1 1 1 0 1 1 0 0 0 0 1 1 1 1 1 1 0 1 1 1 0 1 0 0 1 1 0 0 \
    1 1 1 0 0 0 0 0 1 1 0 1 1 0 0 0 1 0 1 0 0 1 0 0 0 1 0 0 0 0 0 1 0 0 1 1 1 0 1
arg_in: 1 buffer float[8] 0.1 0.099999994 0.7 3 0 -1e+38 inf nan
arg_in: 2 buffer int[8] 16777217 16777216 3 -3 0 2147483647 -2147483648 1073741824
!*/

kernel void run(global int *out, global const float *x, global const int *n) {
    size_t id = get_global_id(0);
    out += 17 * id;
    float f = x[id];
    int i = n[id];
    *out++ = f == 0.1;
    *out++ = f <= 0.1;
    *out++ = 0.7 > f;
    *out++ = f != 3.0;
    *out++ = f * 0.1 > 0.3;
    *out++ = f < 1e300;
    *out++ = f > -1e-50;
    *out++ = f >= 1e-50;
    *out++ = f * 1e30 * 1e30 < -1e90;
    *out++ = i > 16777216.0;
    *out++ = i == 16777216.0;
    *out++ = i * 0.1 <= 0.3;
    *out++ = 1.0 - i / 3.0 < 2.0;
    *out++ = i != 2.5;
    *out++ = (uint)i / 4294967296.0 < 0.5;
    *out++ = i + 1e17 == 1e17;
    *out++ = i * 1000000000L < 2.147483647e18;
}
