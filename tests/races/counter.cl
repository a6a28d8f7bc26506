// All work-items add to one counter.
kernel void k(global int *p) {
    int g = get_global_id(0);
#if REPAIRED
    atomic_add(p + 64, p[g] + 1);
#else
    p[64] += p[g] + 1;
#endif
}
