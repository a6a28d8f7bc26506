// Floats stored as halves with each rounding, at ties, overflow and underflow; halves loaded exactly.
/*!
[config]
name: half-storage
clc_version_min: 12
dimensions: 1

[test]
name: stores
kernel_name: store
global_size: 20 0 0
arg_out: 0 buffer ushort[100] 0x0 0x0 0x0 0x0 0x0 0x8000 0x8000 0x8000 0x8000 0x8000 0x7c00 0x7c00 \
    0x7c00 0x7c00 0x7c00 0xfc00 0xfc00 0xfc00 0xfc00 0xfc00 0x3c00 0x3c00 0x3c00 0x3c00 0x3c00 0x3c00 0x3c00 \
    0x3c00 0x3c01 0x3c00 0x3c02 0x3c02 0x3c01 0x3c02 0x3c01 0xbc01 0xbc01 0xbc00 0xbc00 0xbc01 0x4000 0x4000 \
    0x3fff 0x4000 0x3fff 0x7bff 0x7bff 0x7bff 0x7bff 0x7bff 0x7bff 0x7bff 0x7bff 0x7c00 0x7bff 0x7c00 0x7c00 \
    0x7bff 0x7c00 0x7bff 0xfc00 0xfc00 0xfbff 0xfbff 0xfc00 0x1 0x1 0x1 0x1 0x1 0x0 0x0 0x0 0x1 0x0 0x8002 \
    0x8002 0x8001 0x8001 0x8002 0x0 0x0 0x0 0x1 0x0 0x8000 0x8000 0x8000 0x8000 0x8001 0x400 0x400 0x3ff \
    0x400 0x3ff 0x200 0x200 0x200 0x201 0x200
arg_in: 1 buffer float[20] 0.0 -0.0 inf -inf 1.0 1.0004883 1.0014648 -1.0004884 1.9997559 65504.0 \
    65519.0 65520.0 -1000000000.0 5.9604645e-08 2.9802322e-08 -8.940697e-08 1e-30 -1e-30 6.1020255e-05 \
    3.051851e-05

[test]
name: loads
kernel_name: load
global_size: 10 0 0
arg_out: 0 buffer float[10] 0.0 -0.0 5.9604645e-08 -6.097555e-05 6.1035156e-05 1.0009766 -65504.0 inf \
    -inf nan
arg_in: 1 buffer ushort[10] 0x0 0x8000 0x1 0x83ff 0x400 0x3c01 0xfbff 0x7c00 0xfc00 0x7e00

[test]
name: every half survives a load and a store
kernel_name: round_trip
global_size: 65536 0 0
arg_in: 0 buffer int[1] 0
arg_out: 0 buffer int[1] 65536
!*/

kernel void store(global half *out, global const float *in) {
    int i = get_global_id(0);
    vstore_half(in[i], 5 * i, out);
    vstore_half_rte(in[i], 5 * i + 1, out);
    vstore_half_rtz(in[i], 5 * i + 2, out);
    vstore_half_rtp(in[i], 5 * i + 3, out);
    vstore_half_rtn(in[i], 5 * i + 4, out);
}

kernel void load(global float *out, global const half *in) {
    out[get_global_id(0)] = vload_half(get_global_id(0), in);
}

kernel void round_trip(global int *survivors) {
    ushort before = get_global_id(0), after;
    vstore_half_rtp(vload_half(0, (half *)&before), 0, (half *)&after);
    if ((before & 0x7fff) > 0x7c00 ? (after & 0x7fff) > 0x7c00 : after == before) atomic_inc(survivors);
}
