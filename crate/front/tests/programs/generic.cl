// options: -cl-std=CL3.0
kernel void unplaced(int *p) {} // error: invalid-kernel-pointer

void conversions(global int *g, local int *l, constant int *c, int *p, generic int *q) {
    p = g;
    p = l;
    q = p;
    g = (global int *)p;
    bool same = p == g || l < p || p - g;
    p = c; // error: address-space-mismatch
    g = p; // error: address-space-mismatch
    c = (constant int *)p; // error: address-space-mismatch
    l = (local int *)g; // error: address-space-mismatch
    g = to_global(p);
    g = to_local(p); // error: address-space-mismatch
    to_global(c); // error: no-matching-overload
    generic int nowhere; // error: invalid-address-space
}
