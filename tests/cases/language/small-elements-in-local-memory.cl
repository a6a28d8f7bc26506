// Local arrays of bytes, shorts and triples keep each element apart, however the back end lays them out.
/*!
[config]
name: small-elements-in-local-memory
clc_version_min: 12

[test]
name: bytes, also read four at a time and past the end
kernel_name: bytes
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_out: 0 buffer uint[8] 3419064983 3486437018 205 204 203 202 201 200

[test]
name: pixels of three bytes, also read by channel
kernel_name: pixels
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_out: 0 buffer int[8] 271696 261594 251492 241390 231288 221186 211084 200990

[test]
name: negative shorts
kernel_name: shorts
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_out: 0 buffer int[8] -2100 -1800 -1500 -1200 -900 -600 -300 0

[test]
name: triples of words, one array with a fourth in use
kernel_name: triples
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_out: 0 buffer int[8] 7063 6054 5045 4036 3027 2018 1009 0
!*/

kernel void bytes(global uint *out)
{
    local uchar tile[8] __attribute__((aligned(4)));
    int i = get_local_id(0);
    tile[i] = 200 + i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[7 - i] + as_uint(((local uchar4 *)tile)[i]);
}

kernel void pixels(global int *out)
{
    local uchar3 tile[8];
    int i = get_local_id(0);
    tile[i] = (uchar3)(i, i + 10, i + 20);
    barrier(CLK_LOCAL_MEM_FENCE);
    uchar3 other = tile[7 - i];
    out[i] = other.x + 100 * other.y + 10000 * other.z - tile[(i + 1) % 8].y;
}

kernel void shorts(global int *out)
{
    local short tile[8];
    int i = get_local_id(0);
    tile[i] = -300 * i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[7 - i];
}

kernel void triples(global int *out)
{
    local int3 padded[8];
    local int4 full[8];
    int i = get_local_id(0);
    padded[i] = (int3)(i, 2 * i, 3 * i);
    *(local int3 *)&full[i] = (int3)i;
    full[i].w = 1000 * i;
    barrier(CLK_LOCAL_MEM_FENCE);
    int3 a = padded[7 - i];
    int4 b = full[7 - i];
    out[i] = a.x + a.y + a.z + b.x + b.y + b.z + b.w;
}
