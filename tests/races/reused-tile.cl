// The next tile overwrites one that others still read.
kernel void k(global int *p) {
    int g = get_global_id(0), l = get_local_id(0);
    local int tile[16];
    int sum = 0;
    for (int start = 0; start < 64; start += 16) {
        tile[l] = p[start + l];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < 16; i++) sum += tile[i];
#if REPAIRED
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
    p[64 + g] = sum;
}
