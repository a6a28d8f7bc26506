// An integer and a plain literal combine in double.
// The expected values are PoCL's.
/*!
[config]
kernel_name: run

[test]
name: values
dimensions: 1
global_size: 1 0 0
arg_out: 0 buffer long[26] 16777217 1073741823 -7190236 1073741821 -16777217 7 16777217 8388609 25165827 \
    788148153 2147483647 16777216 123456789012 16777217 16777219 16777219 16777217 2147483646 25165826 127 65 0 0 \
    214748364 123457789012345 123457772235128
arg_in: 1 buffer int[5] 16777217 10 50331653 2147483647 31
arg_in: 2 buffer long[1] 123456789012345
arg_in: 3 buffer uchar[3] 255 3 128
!*/

kernel void run(global long *out, global const int *n, global const long *wide, global const uchar *c) {
    *out++ = n[0] * 1.0;
    *out++ = n[3] * 0.5;
    *out++ = -n[2] / 7.0;
    *out++ = 0.25 * (uint)-n[1];
    *out++ = -(n[0] + 0.0);
    *out++ = n[1] * 0.7;
    *out++ = floor(n[2] / 3.0);
    *out++ = ceil(n[0] / 2.0);
    *out++ = round(n[2] / 2.0);
    *out++ = fmod(wide[0] * 1.0, 1e9 + 7);
    *out++ = pow(2.0, n[4]) - 1;
    *out++ = sqrt(n[0] * 1.0 * n[0] - 1);
    *out++ = wide[0] / 1e3;
    *out++ = n[1] ? n[0] : 0.5;
    *out++ = (n[1], n[0] + 2.0);
    *out++ = ({ n[0] + 2.0; });
    *out++ = max(n[0] * 1.0, 0.5);
    *out++ = convert_int_sat(n[3] - 1.0);
    *out++ = convert_int_rte(n[2] / 2.0);
    *out++ = (uchar)(0.299 * c[2] + 0.587 * c[2] + 0.114 * c[2]);
    *out++ = (uchar)((c[0] + c[1]) * 0.25 + 0.5);
    *out++ = n[0] > n[2] / 3.0;
    *out++ = n[0] - 1.0 == n[0] * 1.0;
    int i = n[3];
    *out++ = i *= 0.1;
    long l = wide[0];
    *out++ = l += 1e9;
    *out++ = l -= n[1] > 1 ? n[0] * 1.0 : n[2] * 0.5;
}
