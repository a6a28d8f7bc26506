// A ray tracer: structs, a constant table and pointers, as in any C.

typedef struct {
    float3 centre, colour;
    float radius, shine;
} Sphere;

#define COUNT 4
constant Sphere scene[COUNT] = {
    { { 0.0f, -300.0f, 0.0f }, { 0.8f, 0.8f, 0.85f }, 300.0f, 0.2f },
    { { 0.0f, 1.0f, 0.0f }, { 0.9f, 0.9f, 0.9f }, 1.0f, 0.8f },
    { { -1.9f, 0.7f, -0.5f }, { 0.9f, 0.2f, 0.1f }, 0.7f, 0.15f },
    { { 1.6f, 0.5f, -0.9f }, { 0.1f, 0.3f, 0.9f }, 0.5f, 0.15f },
};

// The first sphere that a ray hits, or null.
constant Sphere *trace(float3 from, float3 ray, float *nearest)
{
    constant Sphere *hit = 0;
    *nearest = INFINITY;
    for (constant Sphere *s = scene; s < scene + COUNT; s++) {
        float3 to = s->centre - from;
        float along = dot(to, ray);
        float square = along * along - dot(to, to) + s->radius * s->radius;
        float t = along - sqrt(fmax(square, 0.0f));
        if (square > 0.0f && t > 0.01f && t < *nearest) {
            *nearest = t;
            hit = s;
        }
    }
    return hit;
}

kernel void spheres(global uchar4 *pixels, int width, int height, float time)
{
    int x = get_global_id(0), y = get_global_id(1);
    float2 uv = (float2)(2 * x - width, height - 2 * y) / height;

    float turn = 0.3f * time;
    float3 from = 6.0f * (float3)(native_sin(turn), 0.3f, -native_cos(turn));
    float3 ahead = fast_normalize((float3)(0.0f, 0.8f, 0.0f) - from);
    float3 right = fast_normalize(cross((float3)(0.0f, 1.0f, 0.0f), ahead));
    float3 ray = fast_normalize(3.0f * ahead + uv.x * right + uv.y * cross(ahead, right));
    float3 sun = fast_normalize((float3)(-0.6f, 1.0f, -0.5f));

    float3 colour = 0.0f;
    float weight = 1.0f, t;
    for (int bounce = 0; bounce < 4; bounce++) {
        constant Sphere *s = trace(from, ray, &t);
        if (!s) {
            float up = clamp(2.0f * ray.y, 0.0f, 1.0f);
            colour += weight * mix((float3)(0.9f, 0.7f, 0.6f), (float3)(0.15f, 0.3f, 0.7f), up);
            break;
        }
        from += t * ray;
        float3 normal = fast_normalize(from - s->centre);
        float light = trace(from, sun, &t) ? 0.0f : fmax(dot(normal, sun), 0.0f);
        float tile = s == scene && ((int)floor(from.x) + (int)floor(from.z)) & 1 ? 0.35f : 1.0f;
        colour += weight * (1.0f - s->shine) * tile * (0.12f + light) * s->colour;
        weight *= s->shine;
        ray -= 2.0f * dot(ray, normal) * normal;
    }
    pixels[y * width + x] = convert_uchar4_sat((float4)(sqrt(colour), 1.0f) * 255.0f);
}
