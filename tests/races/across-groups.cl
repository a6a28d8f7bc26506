// A barrier does not order two work-groups.
kernel void k(global int *p) {
    int g = get_global_id(0);
    p[g] = 3 * g + 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    p[64 + g] = p[g ^ (REPAIRED ? 8 : 16)];
}
