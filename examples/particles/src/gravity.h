typedef struct {
    float2 position;
    float mass;
} Star;

float2 acceleration(Star star, float2 position)
{
    float2 offset = star.position - position;
    float inverse = rsqrt(dot(offset, offset));
    return offset * (star.mass * inverse * inverse * inverse);
}
