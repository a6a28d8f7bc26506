// Mixes the channels of a picture whose pixels have three bytes, so that no pixel fills a word.
__kernel void tint(__global const uchar *src, __global uchar *dst, int width, int height, int pitch)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    int3 in = convert_int3(vload3(x, src + y * pitch));
    int3 mixed = (in * 200 + in.yzx * 60 + in.zxy * 20) >> 8;
    vstore3(convert_uchar3_sat(mixed), x, dst + y * pitch);
}
