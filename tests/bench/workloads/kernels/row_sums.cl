// One work-group sums each short row, so the reduction is much of the work. It uses sub-groups where the driver
// has them, unless IN_LOCAL_MEMORY asks for a tree in local memory.
__kernel void row_sums(__global const float *x, __global float *sums)
{
    __local float scratch[256];
    uint lid = get_local_id(0);
    float sum = x[get_group_id(0) * 512 + lid] + x[get_group_id(0) * 512 + 256 + lid];
#if defined(cl_khr_subgroups) && !defined(IN_LOCAL_MEMORY)
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0) scratch[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_sub_group_id() == 0) {
        sum = 0.0f;
        for (uint i = get_sub_group_local_id(); i < get_num_sub_groups(); i += get_sub_group_size()) sum += scratch[i];
        sum = sub_group_reduce_add(sum);
        if (lid == 0) sums[get_group_id(0)] = sum;
    }
#else
    scratch[lid] = sum;
    for (uint step = 128; step > 0; step >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < step) scratch[lid] += scratch[lid + step];
    }
    if (lid == 0) sums[get_group_id(0)] = scratch[0];
#endif
}
