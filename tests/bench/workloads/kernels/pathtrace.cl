// A path tracer: matt, mirrored, glass and glowing spheres on a chequered floor, under a sky.
#define MAX_BOUNCES 8
#define NEAR 1e-3f
#define FAR 1e3f

typedef struct { float3 origin, direction; } Ray;

typedef struct {
    float3 centre, colour;
    float radius, glow, mirror, refraction;
} Sphere;

typedef struct {
    float distance;
    int sphere; // -1 for the floor
} Hit;

float next_random(uint *state)
{
    uint x = *state;
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    *state = x;
    return (x >> 8) / 16777216.0f;
}

float distance_to(__constant Sphere *sphere, const Ray *ray)
{
    float3 to_centre = sphere->centre - ray->origin;
    float along = dot(to_centre, ray->direction);
    float square = along * along - dot(to_centre, to_centre) + sphere->radius * sphere->radius;
    if (square < 0.0f) return FAR;
    float half_chord = sqrt(square);
    if (along - half_chord > NEAR) return along - half_chord;
    return along + half_chord > NEAR ? along + half_chord : FAR;
}

bool intersect(__constant Sphere *spheres, int count, const Ray *ray, Hit *hit)
{
    hit->distance = ray->direction.y < 0.0f ? -ray->origin.y / ray->direction.y : FAR;
    hit->sphere = -1;
    for (int i = 0; i < count; i++) {
        float t = distance_to(&spheres[i], ray);
        if (t < hit->distance) {
            hit->distance = t;
            hit->sphere = i;
        }
    }
    return hit->distance < FAR;
}

float3 scatter(float3 normal, uint *state)
{
    float angle = 2.0f * M_PI_F * next_random(state), r2 = next_random(state);
    float3 u = normalize(cross(fabs(normal.x) > 0.5f ? (float3)(0, 1, 0) : (float3)(1, 0, 0), normal));
    float3 v = cross(normal, u);
    return normalize((u * cos(angle) + v * sin(angle)) * sqrt(r2) + normal * sqrt(1.0f - r2));
}

float3 trace(__constant Sphere *spheres, int count, Ray ray, uint *state)
{
    float3 light = (float3)(0.0f), weight = (float3)(1.0f);
    for (int bounce = 0; bounce < MAX_BOUNCES; bounce++) {
        Hit hit;
        if (!intersect(spheres, count, &ray, &hit)) {
            float height = clamp(ray.direction.y, 0.0f, 1.0f);
            return light + weight * mix((float3)(0.9f, 0.8f, 0.7f), (float3)(0.2f, 0.4f, 0.8f), height);
        }
        float3 point = ray.origin + ray.direction * hit.distance, normal = (float3)(0, 1, 0);
        Sphere surface = { (float3)(0.0f) };
        if (hit.sphere >= 0) {
            surface = spheres[hit.sphere];
            normal = normalize(point - surface.centre);
        } else {
            surface.colour = (float3)(((int)floor(point.x) + (int)floor(point.z)) & 1 ? 0.8f : 0.4f);
        }
        bool inside = dot(normal, ray.direction) > 0.0f;
        if (inside) normal = -normal;
        light += weight * surface.colour * surface.glow;
        weight *= surface.colour;

        if (bounce >= 3) {
            float survival = fmax(weight.x, fmax(weight.y, weight.z));
            if (next_random(state) >= survival) break;
            weight /= survival;
        }

        float cosine = -dot(normal, ray.direction);
        float3 reflected = ray.direction + 2.0f * cosine * normal;
        if (surface.refraction > 0.0f) {
            float ratio = inside ? surface.refraction : 1.0f / surface.refraction;
            float square = 1.0f - ratio * ratio * (1.0f - cosine * cosine);
            float fresnel = 0.04f + 0.96f * pow(1.0f - fmin(cosine, 1.0f), 5.0f);
            if (square < 0.0f || next_random(state) < fresnel) {
                ray.direction = reflected;
            } else {
                ray.direction = normalize(ratio * ray.direction + (ratio * cosine - sqrt(square)) * normal);
                normal = -normal;
            }
        } else {
            ray.direction = next_random(state) < surface.mirror ? reflected : scatter(normal, state);
        }
        ray.origin = point + NEAR * normal;
    }
    return light;
}

__kernel void pathtrace(__constant Sphere *spheres, int count, __global const uint *seeds,
                        __global float4 *picture, int width, int height, int samples)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    uint state = seeds[y * width + x] | 1;

    float3 sum = (float3)(0.0f);
    for (int s = 0; s < samples; s++) {
        float u = (x + next_random(&state) - 0.5f * width) / height;
        float v = (0.3f * height - y - next_random(&state)) / height;
        Ray ray = { (float3)(0.0f, 2.2f, 6.0f), normalize((float3)(u, v, -1.0f)) };
        sum += trace(spheres, count, ray, &state);
    }
    picture[y * width + x] = (float4)(sum / samples, 1.0f);
}
