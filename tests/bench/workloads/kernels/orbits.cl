// One step of all-pairs gravity, in either precision.
#ifdef USE_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double4 real4;
#else
typedef float real;
typedef float4 real4;
#endif

__kernel void orbits(__global const real4 *position, __global const real4 *velocity, __global real4 *next_velocity,
                     int n, real softening, real dt)
{
    int i = get_global_id(0);
    real4 me = position[i], pull = 0;
    for (int j = 0; j < n; j++) {
        real4 other = position[j];
        real dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
        real square = dx * dx + dy * dy + dz * dz + softening;
        real strength = other.w / (square * sqrt(square));
        pull.x += strength * dx;
        pull.y += strength * dy;
        pull.z += strength * dz;
    }
    next_velocity[i] = velocity[i] + pull * dt;
}
