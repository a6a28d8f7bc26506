// One work-item colours one pixel. Edit, then press Run or
// Ctrl+Enter. The form comes from the signature.

#define STEPS 200

float3 palette(float t)
{
    return 0.5f + 0.5f * native_cos(6.2832f * (t + (float3)(0.5f, 0.6f, 0.7f)));
}

kernel void julia(global uchar4 *pixels, int width,
                  int height, float time, float twist)
{
    int x = get_global_id(0), y = get_global_id(1);
    float2 z = (float2)(2 * x - width, 2 * y - height) / height * 1.15f;
    float2 c = (float2)(-0.79f, twist + 0.02f * native_sin(0.4f * time));

    int n = 0;
    while (n < STEPS && dot(z, z) < 256.0f) {
        z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
        n++;
    }

    float3 colour = 0.0f;
    if (n < STEPS) {
        // A fractional count hides the steps between bands.
        float escape = n + 4.0f - native_log2(native_log2(dot(z, z)));
        colour = palette(sqrt(escape) * 0.075f - 0.08f);
    }
    pixels[y * width + x] = convert_uchar4_sat((float4)(colour, 1.0f) * 255.0f);
}
