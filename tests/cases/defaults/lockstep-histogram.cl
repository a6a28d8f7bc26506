// Histograms without atomics. Of the work-items that store to one address together, exactly one succeeds.
/*!
[config]
name: lockstep-histogram

[test]
name: tagged counts, in three warps
kernel_name: tagged
global_size: 96 0 0
local_size: 96 0 0
arg_out: 0 buffer int[16] 258 246 0 0 248 0 0 0 0 248 0 0 0 0 0 0
arg_in: 1 int 1000

[test]
name: tagged counts, in a folded group
kernel_name: tagged
global_size: 512 0 0
local_size: 512 0 0
arg_out: 0 buffer int[16] 386 371 0 0 372 0 0 0 0 371 0 0 0 0 0 0
arg_in: 1 int 1500

[test]
name: the owner of a bin is elected in a byte
kernel_name: elected
global_size: 32 0 0
local_size: 32 0 0
arg_out: 0 buffer int[16] 51 50 0 0 50 0 0 0 0 49 0 0 0 0 0 0
arg_in: 1 int 200
!*/
// These are the numbers 0 to 100 in a scrambled order, over and over.
int value(int i) { return i * 37 % 101; }

int bin_of(int i) { return value(i) * value(i) % 16; }

kernel void tagged(global int *out, int n) {
    local uint all[16][16];
    int t = get_local_id(0);
    volatile local uint *own = all[t / 32];
    if (t % 32 < 16) own[t % 32] = 0;
    for (int i = t; i < n; i += get_local_size(0)) {
        int bin = bin_of(i);
        uint count;
        do {
            count = (uint)t << 27 | ((own[bin] & 0x7ffffff) + 1);
            own[bin] = count;
        } while (own[bin] != count);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t >= 16) return;
    int sum = 0;
    for (int warp = 0; warp < get_local_size(0) / 32; warp++) sum += all[warp][t] & 0x7ffffff;
    out[t] = sum;
}

kernel void elected(global int *out, int n) {
    volatile local uchar owners[16];
    volatile local int counts[16];
    int t = get_local_id(0);
    if (t < 16) counts[t] = 0;
    for (int i = t; i < n; i += 32) {
        int bin = bin_of(i);
        for (;;) {
            owners[bin] = t;
            if (owners[bin] == t) {
                counts[bin]++;
                break;
            }
        }
    }
    if (t < 16) out[t] = counts[t];
}
