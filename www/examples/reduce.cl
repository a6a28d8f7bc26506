// Each work-group adds up its part of the data in local memory,
// halving the number of partial sums at each step.

kernel void reduce(global const int *data, global int *sums,
                   local int *partial)
{
    int id = get_local_id(0);
    partial[id] = data[get_global_id(0)];
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            partial[id] += partial[id + step];
    }
    if (id == 0)
        sums[get_group_id(0)] = partial[0];
}
