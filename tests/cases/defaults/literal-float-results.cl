// Where float lacks the range or the digits for a plain literal, the arithmetic stays in double.
// The expected values are PoCL's.
/*!
[config]
kernel_name: run

[test]
name: values
dimensions: 1
global_size: 1 0 0
arg_out: 0 buffer float[14] 3 9 0 7 50331652 0.123456001 0.666666687 9.99999941e-08 2.71828175 0 23 2 1 0 \
    tolerance 1 ulp
arg_in: 1 buffer float[4] 3 0 1 1.1
arg_in: 2 buffer int[2] 1000000007 50331653
arg_in: 3 buffer long[2] 1700000000123456 1700000000000000
!*/

kernel void run(global float *out, global const float *x, global const int *n, global const long *wide) {
    *out++ = x[0] * 1e-50 * 1e50;
    *out++ = x[0] * 1e-50 * x[0] / 1e-50;
    *out++ = x[1] / (x[1] + 1e-300);
    *out++ = n[0] - 1e9;
    *out++ = 1.0 * n[0] * n[1] - 1.0 * (n[0] - 1) * n[1];
    *out++ = wide[0] / 1e6 - wide[1] / 1e6;
    *out++ = n[1] / 3.0 - floor(n[1] / 3.0);
    *out++ = log(1.0000001);
    *out++ = exp(100.0) / exp(99.0);
    *out++ = UINT_MAX - (uint)(x[2] * 4294967295.0);
    *out++ = (long)(x[3] * 1e9) - 1100000000;
    *out++ = (int)(x[0] * 0.99999999);
    *out++ = convert_float_rtz(4294967290u / 4294967296.0) < 1.0f;
    float zero = x[1];
    *out++ = zero /= x[1] + 1e-300;
}
