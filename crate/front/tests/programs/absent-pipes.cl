// options: -cl-std=CL2.0
kernel void take(read_only pipe int numbers, global int *out) { // error: unsupported
    read_pipe(numbers, out);
}
