// Lengths and directions stay accurate where the sum of squares overflows or underflows.
/*!
[config]
name: geometric
clc_version_min: 12
dimensions: 1

[test]
name: length
kernel_name: lengths
global_size: 7 0 0
arg_out: 0 buffer float[28] 3.0 5.0 13.0 85.0 0.0 0.0 0.0 0.0 3e+30 5e+30 5e+30 1.3e+31 3e-30 5e-30 \
    5e-30 1.3e-29 2e+38 2.236068e+38 2.4494896e+38 2.45153e+38 1e-25 1e-25 2.2360681e-25 2.2360681e-25 inf \
    inf inf inf tolerance 5 ulp
arg_in: 1 buffer float[28] 3.0 4.0 12.0 84.0 0.0 0.0 0.0 0.0 3e+30 -4e+30 1.0 1.2e+31 3e-30 4e-30 0.0 \
    -1.2e-29 2e+38 1e+38 -1e+38 1e+37 -1e-25 1e-37 2e-25 0.0 inf 2.0 -inf 1.0

[test]
name: normalize
kernel_name: directions
global_size: 7 0 0
arg_out: 0 buffer float[70] 1.0 0.6 0.8 0.23076923 0.30769232 0.9230769 0.03529412 0.047058824 \
    0.14117648 0.9882353 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 1.0 0.59999996 -0.8 0.59999996 -0.8 2e-31 \
    0.23076923 -0.30769232 7.692308e-32 0.9230769 1.0 0.6 0.8 0.6 0.8 0.0 0.23076923 0.30769232 0.0 \
    -0.9230769 1.0 0.8944272 0.4472136 0.8164966 0.4082483 -0.4082483 0.815817 0.4079085 -0.4079085 \
    0.040790852 -1.0 -1.0 1e-12 -0.4472136 4.4721358e-13 0.8944272 -0.4472136 4.4721358e-13 0.8944272 0.0 \
    1.0 1.0 0.0 0.70710677 0.0 -0.70710677 0.70710677 0.0 -0.70710677 0.0 tolerance 6 ulp
arg_in: 1 buffer float[28] 3.0 4.0 12.0 84.0 0.0 0.0 0.0 0.0 3e+30 -4e+30 1.0 1.2e+31 3e-30 4e-30 0.0 \
    -1.2e-29 2e+38 1e+38 -1e+38 1e+37 -1e-25 1e-37 2e-25 0.0 inf 2.0 -inf 1.0

[test]
name: one NaN spreads to every lane
kernel_name: directions
global_size: 1 0 0
arg_out: 0 buffer float[10] 1.0 nan nan nan nan nan nan nan nan nan
arg_in: 1 buffer float[4] 1.0 nan inf 0.0

[test]
name: a small component beside a huge one keeps its bits
kernel_name: directions
global_size: 1 0 0
arg_out: 0 buffer float[10] 1.0 1.0 1.2246e-36 1.0 1.2246e-36 0.0 1.0 1.2246e-36 0.0 0.0 tolerance 4 ulp
arg_in: 1 buffer float[4] 1e20 1.2246e-16 0.0 0.0

[test]
name: products and the fast forms
kernel_name: products
global_size: 1 0 0
arg_out: 0 buffer float[20] -2.0 -1.0 14.0 46.0 8.5 -11.0 4.5 0.0 5.59017 3.354102 3.7416575 3.0 \
    0.18257418 0.36514837 0.5477226 0.73029673 0.0 0.0 0.0 0.0 tolerance 8 ulp
arg_in: 1 buffer float[8] 1.0 2.0 3.0 4.0 -2.0 0.5 5.0 8.0
!*/

kernel void lengths(global float4 *out, global const float4 *in) {
    float4 p = in[get_global_id(0)];
    out[get_global_id(0)] = (float4)(length(p.x), length(p.xy), length(p.xyz), length(p));
}

kernel void directions(global float *out, global const float4 *in) {
    float4 p = in[get_global_id(0)];
    out += 10 * get_global_id(0);
    out[0] = normalize(p.x);
    vstore2(normalize(p.xy), 0, out + 1);
    vstore3(normalize(p.xyz), 0, out + 3);
    vstore4(normalize(p), 0, out + 6);
}

kernel void products(global float4 *out, global const float4 *in) {
    float4 a = in[0], b = in[1];
    out[0] = (float4)(dot(a.x, b.x), dot(a.xy, b.xy), dot(a.xyz, b.xyz), dot(a, b));
    out[1] = cross(a, b);
    out[2] = (float4)(distance(a, b), fast_distance(a.xy, b.xy), fast_length(a.xyz), distance(a.x, b.x));
    out[3] = fast_normalize(a);
    out[4] = fast_normalize(a - in[get_global_id(0)]);
}
