// Three steps run in order for each frame, and share their buffers.
// `bodies` has two halves: one is read while the other is written.

#define STEP 0.012f

// Frame 0 turns the random numbers into a spinning disc.
float2 place(global const float2 *bodies, int i, int count, int frame)
{
    float2 p = bodies[frame % 2 * count + i];
    float angle = 6.2832f * p.x;
    float2 ray = (float2)(native_cos(angle), native_sin(angle));
    return frame ? p : 0.8f * sqrt(p.y) * ray;
}

kernel void move(global float2 *bodies, global float2 *speeds,
                 local float2 *tile, int frame)
{
    int i = get_global_id(0), count = get_global_size(0);
    int size = get_local_size(0);
    float2 me = place(bodies, i, count, frame), pull = 0.0f;
    for (int base = 0; base < count; base += size) {
        tile[i % size] = place(bodies, base + i % size, count, frame);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++) {
            float2 d = tile[j] - me;
            float inverse = rsqrt(dot(d, d) + 0.004f);
            pull += d * inverse * inverse * inverse;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    float2 speed = frame ? speeds[i] : 1.5f * (float2)(-me.y, me.x);
    speeds[i] = speed += STEP * pull / count;
    bodies[(frame + 1) % 2 * count + i] = me + STEP * speed;
}

kernel void fade(global uchar4 *pixels, int width)
{
    int at = get_global_id(1) * width + get_global_id(0);
    pixels[at] = convert_uchar4(convert_float4(pixels[at])
                                * (float4)(0.8f, 0.86f, 0.95f, 1.0f));
}

kernel void plot(global const float2 *bodies, global uchar4 *pixels,
                 int width, int height, int frame)
{
    float2 p = place(bodies, get_global_id(0), get_global_size(0), frame + 1);
    int2 at = convert_int2(0.5f * (p * height + (float2)(width, height)));
    if (at.x >= 0 && at.x < width && at.y >= 0 && at.y < height)
        pixels[at.y * width + at.x] = (uchar4)(255, 240, 210, 255);
}
