// A scalar chooses by being non-zero and a vector by the top bit of each lane; `any` and `all` always read
// the top bit.
/*!
[config]
name: select-any-all
clc_version_min: 12
dimensions: 1

[test]
name: run
kernel_name: run
global_size: 1 0 0
arg_out: 0 buffer int[24] 20 10 20 10 10 10 20 20 1 1 2 2 0 1 0 1 0 1 0 1 4813 4660 43981 -3
arg_in: 1 buffer int[4] 1 0 -1 -128
!*/

kernel void run(global int4 *out, global const int4 *in) {
    int4 c = *in;
    out[0] = (int4)(select(10, 20, c.x), select(10, 20, c.y), select(10.0f, 20.0f, (uint)c.z),
                    select(10L, 20L, (long)c.y));
    out[1] = convert_int4(select((float4)10, (float4)20, as_uint4(c)));
    out[2] = convert_int4(select((uchar4)1, (uchar4)2, convert_uchar4(c)));
    out[3] = (int4)(any(c.x), any(c.z), any(c.xy), any(convert_char4(c)));
    out[4] = (int4)(all(c.x), all((short)c.w), all(c.yzw), all(convert_long2(c.zw)));
    out[5].xyz = bitselect((int3)0x1234, (int3)0xabcd, (int3)(255 * c.x, c.yz));
    out[5].w = bitselect(3.0f, -1.0f, as_float(c.x << 31));
}
