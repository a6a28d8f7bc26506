// A square filter over an image, read through a sampler that repeats the edges.
__constant sampler_t edges = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void convolve(__read_only image2d_t src, __write_only image2d_t dst, __constant float *weights,
                       int radius, float scale)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (at.x >= get_image_width(dst) || at.y >= get_image_height(dst)) return;

    float4 sum = (float4)(0.0f);
    int tap = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            sum += weights[tap++] * read_imagef(src, edges, at + (int2)(dx, dy));
    write_imagef(dst, at, sum * scale);
}
