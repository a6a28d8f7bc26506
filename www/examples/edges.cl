// Inks the outlines of a picture with a Sobel filter.
// Drop a picture of your own on the page.

constant sampler_t near = CLK_NORMALIZED_COORDS_FALSE
    | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void edges(read_only image2d_t photo,
                  write_only image2d_t out, float strength)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 across = 0.0f, down = 0.0f;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            float4 p = read_imagef(photo, near, at + (int2)(x, y));
            across += p * (float)(x * (2 - y * y));
            down += p * (float)(y * (2 - x * x));
        }
    }
    float edge = fast_length(across) + fast_length(down);
    float ink = clamp(0.25f * strength * edge, 0.0f, 1.0f);
    write_imagef(out, at, mix(read_imagef(photo, near, at), 1.0f, ink));
}
