// WebGPU has no doubles, so the compiler brings its own, correctly
// rounded. Work-item n adds up n + 1 terms of a series for pi.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void series(global double2 *out)
{
    double sum = 0.0, scale = 1.0;
    for (int k = 0; k <= get_global_id(0); k++) {
        double n = 8 * k;
        sum += scale * (4 / (n + 1) - 2 / (n + 4) - 1 / (n + 5) - 1 / (n + 6));
        scale /= 16;
    }
    out[get_global_id(0)] = (double2)(sum, M_PI - sum);
}
