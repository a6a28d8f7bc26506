// Scales bytes by halves, and stores halves. Neighbouring work-items store the two halves of a word.
__kernel void halves(__global const char *quantised, __global const half *scales, __global half *out)
{
    int i = get_global_id(0);
    vstore_half(quantised[i] * vload_half(i / 32, scales), i, out);
}
