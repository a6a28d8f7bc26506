// One group of 64 passes its values round a ring. A step takes x to 5x + 1, so the result has a closed form.
kernel void ring(global uint *out, uint steps, uint endless) {
    local uint ring[64];
    uint id = get_local_id(0);
    uint x = id;
    for (uint step = 0; step < steps || endless; step++) {
        ring[id] = x * 5 + 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        x = ring[(id + 1) % 64];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[id] = x;
}
