// options: -w -cl-single-precision-constant
kernel void test(global double *out) { out[0] = 1 / 0; }
_Static_assert(sizeof(0.5) == 4, "");
