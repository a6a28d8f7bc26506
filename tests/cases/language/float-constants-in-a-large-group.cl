// In a group too large for the device, one invocation plays several work-items. A value may be constant for each
// of those, and arithmetic on it must give what it gives on a value from memory.
/*!
[config]
name: float-constants-in-a-large-group
clc_version_min: 12
require_device_extensions: cl_khr_fp16 cl_khr_fp64
kernel_name: test

[test]
name: the first and the last work-item
dimensions: 1
global_size: 512 0 0
local_size: 512 0 0
arg_out: 0 buffer int[12] 1 1 1 1 1 1 1 1 1 0 0 0
arg_in: 1 float inf
arg_in: 2 buffer float[2] 0 1
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void test(global int *out, float infinity, global const float *loaded)
{
    uint id = get_local_id(0);
    uint part = id / 256;
    float zero_or_one = part;
    if (id != 0 && id != 511) return;
    out += 6 * part;
    out[0] = as_int(native_recip(zero_or_one)) == as_int(native_recip(loaded[part]));
    out[1] = as_int(native_log2(zero_or_one)) == as_int(native_log2(loaded[part]));
    out[2] = as_int(native_rsqrt(zero_or_one)) == as_int(native_rsqrt(loaded[part]));
    out[3] = isnan(zero_or_one * infinity);
    out[4] = isnan((half)part * (half)infinity);
    out[5] = isnan((double)part * (double)infinity);
}
