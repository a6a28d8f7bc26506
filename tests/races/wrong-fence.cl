// The barrier fences local memory, but the data is global.
kernel void k(global int *p) {
    int g = get_global_id(0);
    p[g] = 2 * g + 1;
    barrier(REPAIRED ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);
    p[64 + g] = p[g ^ 1];
}
