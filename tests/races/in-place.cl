// A stencil writes to the array that it reads.
kernel void k(global int *p) {
    int g = get_global_id(0);
    p[REPAIRED ? 64 + g : g] = p[max(g - 1, 0)] + p[min(g + 1, 63)];
}
