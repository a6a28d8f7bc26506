// options: -Werror
kernel void test(global int *out) { out[0] = 1 / 0; } // error: division-by-zero
