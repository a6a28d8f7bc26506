// Many write a flag. It is harmless only if all write the same.
kernel void k(global int *p) {
    int g = get_global_id(0);
    if (p[g] % 4 == 0) p[127] = REPAIRED ? 1 : g;
}
