// Each work-group of 16 x 16 averages its part of a pattern in local
// memory, and draws the average as one dot.

#define SIDE 16

float pattern(float2 p, float time)
{
    float a = fast_distance(p, (float2)(220.0f, 150.0f)) * 0.05f - 2.0f * time;
    float b = fast_distance(p, (float2)(560.0f, 300.0f)) * 0.04f - 1.3f * time;
    return 0.5f + 0.25f * (native_sin(a) + native_sin(b));
}

kernel void mosaic(global uchar4 *pixels, int width, float time)
{
    local float sums[SIDE * SIDE];
    int x = get_global_id(0), y = get_global_id(1);
    int id = get_local_id(1) * SIDE + get_local_id(0);

    sums[id] = pattern((float2)(x, y), time);
    for (int step = SIDE * SIDE / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            sums[id] += sums[id + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float mean = sums[0] / (SIDE * SIDE);

    float2 offset = (float2)(id % SIDE, id / SIDE) - 7.5f;
    float inside = clamp(1.5f + 6.5f * mean - fast_length(offset), 0.0f, 1.0f);
    float3 colour = mix((float3)(0.2f, 0.3f, 1.0f), (float3)(1.0f, 0.7f, 0.3f), mean);
    pixels[y * width + x] = convert_uchar4_sat((float4)(colour * inside, 1.0f) * 255.0f);
}
