// The steps of a tree have no barrier between them.
kernel void k(global int *p) {
    int g = get_global_id(0), l = get_local_id(0);
    local int sums[16];
    sums[l] = p[g];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 8; step > 0; step /= 2) {
        if (l < step) sums[l] += sums[l + step];
#if REPAIRED
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
    if (l == 0) p[64 + get_group_id(0)] = sums[0];
}
