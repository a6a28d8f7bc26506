// options: -cl-std=CL2.0
kernel void apply(global int *out) {
    int (^twice)(int) = ^(int x) { return 2 * x; }; // error: unsupported
}
