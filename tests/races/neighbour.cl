// A work-item reads its neighbour's local slot too early.
kernel void k(global int *p) {
    int g = get_global_id(0), l = get_local_id(0);
    local int tile[16];
    tile[l] = p[g];
#if REPAIRED
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    p[64 + g] = tile[(l + 1) % 16];
}
