// Each frame follows a few random paths of light through each pixel,
// and adds them to those before. The picture clears as they add up.

#define PATHS 2
#define COUNT 6

typedef struct {
    float3 centre, colour;
    float radius, mirror, glow;
} Ball;

constant Ball scene[COUNT] = {
    { { 0.0f, -200.0f, 0.0f }, { 0.75f, 0.75f, 0.75f }, 200.0f, 0, 0 },
    { { 0.0f, 1.0f, 0.6f }, { 0.95f, 0.9f, 0.8f }, 1.0f, 1, 0 },
    { { -1.8f, 0.7f, -0.3f }, { 0.9f, 0.2f, 0.15f }, 0.7f, 0, 0 },
    { { 1.7f, 0.6f, -0.5f }, { 0.15f, 0.4f, 0.9f }, 0.6f, 0, 0 },
    { { 0.4f, 0.3f, -1.4f }, { 1.0f, 0.7f, 0.3f }, 0.3f, 0, 4 },
    { { -5.0f, 9.0f, -3.0f }, { 1.0f, 0.95f, 0.9f }, 4.0f, 0, 4 },
};

float random(uint *seed)
{
    *seed = *seed * 747796405u + 1;
    uint x = (*seed ^ *seed >> 16) * 0x45d9f3bu;
    return ((x ^ x >> 15) >> 8) * 0x1p-24f;
}

float3 follow(float3 from, float3 ray, uint *seed)
{
    float3 carried = 1.0f;
    for (int bounce = 0; bounce < 5; bounce++) {
        constant Ball *hit = 0;
        float nearest = INFINITY;
        for (int i = 0; i < COUNT; i++) {
            float3 to = scene[i].centre - from;
            float along = dot(to, ray), r = scene[i].radius;
            float square = along * along - dot(to, to) + r * r;
            float t = along - native_sqrt(fmax(square, 0.0f));
            if (square > 0.0f && t > 0.01f && t < nearest)
                nearest = t, hit = &scene[i];
        }
        if (!hit)
            return carried * (float3)(0.12f, 0.17f, 0.3f);
        carried *= hit->colour;
        if (hit->glow > 0.0f)
            return carried * hit->glow;

        from += nearest * ray;
        float3 normal = (from - hit->centre) / hit->radius;
        float z = 2.0f * random(seed) - 1.0f, turn = 6.2832f * random(seed);
        float2 ring = (float2)(native_cos(turn), native_sin(turn));
        float3 scattered = normal + (float3)(native_sqrt(1.0f - z * z) * ring, z);
        float3 mirrored = ray - 2.0f * dot(ray, normal) * normal;
        ray = fast_normalize(mix(scattered, mirrored, hit->mirror));
    }
    return 0.0f;
}

kernel void trace(global float3 *light, global uchar4 *pixels,
                  int width, int height, int frame)
{
    int x = get_global_id(0), y = get_global_id(1), at = y * width + x;
    uint seed = at * 0x9e3779b9u + frame * 0x632be5abu;
    float3 sum = light[at];
    for (int path = 0; path < PATHS; path++) {
        float u = 2.0f * (x + random(&seed)) - width;
        float v = 0.55f * height - 2.0f * (y + random(&seed));
        float3 ray = fast_normalize((float3)(u, v, 2.6f * height));
        sum += follow((float3)(0.0f, 1.7f, -6.0f), ray, &seed);
    }
    light[at] = sum;
    float3 colour = sqrt(sum / (PATHS * (frame + 1)));
    pixels[at] = convert_uchar4_sat((float4)(colour, 1.0f) * 255.0f);
}
