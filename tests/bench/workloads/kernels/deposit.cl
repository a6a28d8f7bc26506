// Particles add their charges to a small grid, by the compare-and-swap that OpenCL C 1.2 needs for floats.
void add(volatile __global float *cell, float charge)
{
    uint old;
    do old = as_uint(*cell);
    while (atomic_cmpxchg((volatile __global uint *)cell, old, as_uint(as_float(old) + charge)) != old);
}

__kernel void deposit(__global const float *position, __global float *grid, int cells)
{
    float at = position[get_global_id(0)] * (cells - 2), share = at - floor(at);
    add(&grid[(int)at], 1.0f - share);
    add(&grid[(int)at + 1], share);
}
