// Results that a device's own conversions would spoil. They are compared as bits.
/*!
[config]
name: signs-and-subnormals
clc_version_min: 12
dimensions: 1

[test]
name: directed rounding of a double to a subnormal float
kernel_name: narrow
global_size: 4 0 0
arg_out: 0 buffer uint[12] 0x7ffffe 0x7fffff 0x7ffffe 0x807fffff 0x807fffff 0x80800000 0 1 0 2 2 2
arg_in: 1 buffer ulong[4] 0x380fffffbfffffff 0xb80fffffd0000000 0x3000000000000000 0x36b0000000000000

[test]
name: copysign takes the sign of a half NaN
kernel_name: sign_of_nan
global_size: 2 0 0
arg_out: 0 buffer ushort[2] 0x8001 0x0001
arg_in: 1 buffer ushort[2] 0xffff 0x7e00

[test]
name: tgamma of a subnormal is its reciprocal
kernel_name: gamma
global_size: 3 0 0
arg_out: 0 buffer float[3] 1.7014118e38 -1.1342745e38 inf tolerance 16 ulp
arg_in: 1 buffer uint[3] 0x00400000 0x80600000 1
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void narrow(global uint *out, global const ulong *in) {
    double x = as_double(in[get_global_id(0)]);
    float3 rounded = (float3)(convert_float_rtz(x), convert_float_rtp(x), convert_float_rtn(x));
    vstore3(as_uint3(rounded), get_global_id(0), out);
}

kernel void sign_of_nan(global ushort *out, global const ushort *in) {
    out[get_global_id(0)] = as_ushort(copysign(as_half((ushort)1), as_half(in[get_global_id(0)])));
}

kernel void gamma(global float *out, global const uint *in) {
    out[get_global_id(0)] = tgamma(as_float(in[get_global_id(0)]));
}
