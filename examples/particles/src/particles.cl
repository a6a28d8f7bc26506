#include "gravity.h"

typedef struct {
    float2 position;
    float2 velocity;
} Particle;

// This is one step of the leapfrog method, which keeps orbits closed.
kernel void step(global Particle *particles, Star star, float dt)
{
    size_t id = get_global_id(0);
    Particle particle = particles[id];
    particle.position += particle.velocity * (dt / 2);
    particle.velocity += acceleration(star, particle.position) * dt;
    particle.position += particle.velocity * (dt / 2);
    particles[id] = particle;
}
