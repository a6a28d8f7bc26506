// The wave equation. Move the pointer over the picture.
// `water` holds two grids: the last frame's, and the one before.

kernel void ripples(global float *water, global const uchar4 *ground,
                    global uchar4 *pixels, int width, int height,
                    int frame, float2 mouse)
{
    int x = get_global_id(0), y = get_global_id(1), at = y * width + x;
    global float *now = water + frame % 2 * width * height;
    global float *next = water + (frame + 1) % 2 * width * height;

    float left = now[at - (x > 0)], right = now[at + (x < width - 1)];
    float up = now[y > 0 ? at - width : at];
    float down = now[y < height - 1 ? at + width : at];
    float level = 0.995f * (0.5f * (left + right + up + down) - next[at]);
    if (fast_distance((float2)(x, y), mouse) < 4.0f)
        level = 4.0f * native_sin(0.25f * frame);
    next[at] = level;

    // The slope bends the light.
    int u = clamp(x + (int)(20.0f * (right - left)), 0, width - 1);
    int v = clamp(y + (int)(20.0f * (down - up)), 0, height - 1);
    float4 colour = convert_float4(ground[v * width + u]);
    pixels[at] = convert_uchar4_sat(colour + 90.0f * (up - down));
}
