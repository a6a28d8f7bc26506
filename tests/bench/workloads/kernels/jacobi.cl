// A five-point stencil: one Jacobi sweep for Poisson's equation, in either precision.
#ifdef USE_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#else
typedef float real;
#endif

__kernel void jacobi(__global const real *u, __global const real *f, __global real *next, int n, real h2)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        next[i] = u[i];
    else
        next[i] = (real)0.25f * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] - h2 * f[i]);
}
