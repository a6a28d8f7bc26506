// The mean of four random numbers falls in a bell curve. Each group
// counts in local memory, and adds its counts to the total once.

#define BINS 64

kernel void histogram(global const float4 *samples, global uint *bins)
{
    local uint counts[BINS];  // Starts as zeros here.
    float mean = dot(samples[get_global_id(0)], (float4)0.25f);
    atomic_inc(&counts[(int)(mean * BINS)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < BINS; i += get_local_size(0))
        atomic_add(&bins[i], counts[i]);
}
