// The self-test's benchmark. benchmark.json says how much work one launch of each kernel is.

// A work-item moves 32 bytes.
kernel void memory(global float4 *x) {
    size_t i = get_global_id(0);
    x[i] = x[i] * 0.5f + 1.0f;
}

// A work-item does 2,048 operations.
kernel void floats(global float4 *x) {
    size_t i = get_global_id(0);
    float4 value = x[i];
    for (int step = 0; step < 256; step++) value = value * 0.75f + 0.5f;
    x[i] = value;
}

// A work-item does 3,072 operations.
kernel void integers(global uint4 *x) {
    size_t i = get_global_id(0);
    uint4 value = x[i];
    for (int step = 0; step < 256; step++) value = (value ^ value >> 15) * 0x2c1b3c6d;
    x[i] = value;
}
