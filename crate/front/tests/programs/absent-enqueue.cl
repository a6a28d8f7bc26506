// options: -cl-std=CL2.0
kernel void parent(global int *out) {
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ *out = 1; }); // error: unsupported
}
