// The cheapest path down a grid, one row to a launch: many launches that each do little.
__kernel void wavefront(__global const int *cost, __global const int *above, __global int *below, int row)
{
    int x = get_global_id(0), width = get_global_size(0);
    int least = min(above[x], min(above[max(x - 1, 0)], above[min(x + 1, width - 1)]));
    below[x] = least + cost[row * width + x];
}
