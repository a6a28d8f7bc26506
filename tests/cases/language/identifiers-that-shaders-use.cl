// A program may use the names of the helpers, inputs and WGSL functions that its own shader needs.
/*!
[config]
name: identifiers-that-shaders-use
clc_version_min: 12
dimensions: 1
global_size: 2 0 0

[test]
name: an argument called zero
kernel_name: sums
arg_out: 0 buffer float[2] 1.0 2.0
arg_in: 1 buffer float[2] 0.25 0.5
arg_in: 2 uint 4194304

[test]
name: functions that end in a helper's name
kernel_name: calls
arg_out: 0 buffer uint[2] 117 127
arg_in: 1 buffer uint[2] 3 4

[test]
name: variables with the names of functions
kernel_name: variables
arg_out: 0 buffer uint[2] 2147483663 1073741849
arg_in: 1 buffer uint[2] 1 2
!*/

kernel void sums(global float *out, global const float *in, uint zero)
{
    int i = get_global_id(0);
    out[i] = i < zero ? (int)(in[i] * 5) : 0;
}

// Each step takes `x` and adds 1, so that the function is too large to be inlined.
#define STEPS(x) x = (x ^ (x >> 20)) + 1; x = (x ^ (x >> 21)) + 1; x = (x ^ (x >> 22)) + 1; x = (x ^ (x >> 23)) + 1;

uint is_opaque(uint x) { STEPS(x) STEPS(x) return x; }

kernel void calls(global uint *out, global const uint *in)
{
    out[get_global_id(0)] = 10 * is_opaque(in[get_global_id(0)]) + 7;
}

kernel void variables(global uint *reverseBits, global const uint *dot4U8Packed)
{
    int i = get_global_id(0);
    uint unpack2x16float = dot4U8Packed[i];
    ushort half_five = 0x4500 + (unpack2x16float >> 8);
    uint five = vload_half(0, (half *)&half_five);
    reverseBits[i] = bit_reverse(unpack2x16float) + dot_4x8packed_uu_uint(unpack2x16float, 10u) + five;
}
