// A plain read meets the atomic updates of others.
kernel void k(global int *p) {
    int g = get_global_id(0), l = get_local_id(0);
    local int count;
    if (l == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
#if REPAIRED
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    p[g] = count;
}
