// Scans and sparse products by warps: all loads of a statement happen before any of its stores.
/*!
[config]
name: lockstep-scan

[test]
name: an inclusive scan over padding
kernel_name: padded
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer int[64] 0 37 111 121 168 252 272 329 423 453 520 523 563 640 653 703 790 813 873 970 1003 1073 1079 1122 1202 1218 1271 1361 1387 1450 1550 1586 73 82 128 211 230 286 379 408 474 476 515 591 603 652 738 760 819 915 947 1016 1021 1063 1142 1157 1209 1298 1323 1385 1484 1519 1591 1599

[test]
name: an inclusive scan in a loop
kernel_name: looped
global_size: 32 0 0
local_size: 32 0 0
arg_out: 0 buffer int[32] 0 37 111 121 168 252 272 329 423 453 520 523 563 640 653 703 790 813 873 970 1003 1073 1079 1122 1202 1218 1271 1361 1387 1450 1550 1586
arg_in: 1 int 32

[test]
name: values move one place in each iteration, and each warp has its own count
kernel_name: rotate
global_size: 96 0 0
local_size: 96 0 0
arg_out: 0 buffer int[96] 37 74 10 47 84 20 57 94 30 67 3 40 77 13 50 87 23 60 97 33 70 6 43 80 16 53 90 26 63 100 36 0 19 56 93 29 66 2 39 76 12 49 86 22 59 96 32 69 5 42 79 15 52 89 25 62 99 35 72 8 73 9 46 83 1 38 75 11 48 85 21 58 95 31 68 4 41 78 14 51 88 24 61 98 34 71 7 44 81 45 82 18 55 92 28 65

[test]
name: a warp for each row, and rows of different lengths
kernel_name: rows
global_size: 128 0 0
local_size: 128 0 0
arg_out: 0 buffer int[6] 111 0 3498 1609 84 7144
arg_in: 1 buffer int[7] 0 3 3 73 106 107 250
arg_in: 2 int 6
!*/
// These are the numbers 0 to 100 in a scrambled order, over and over.
int value(int i) { return i * 37 % 101; }

kernel void padded(global int *out) {
    volatile local int s[128];
    int t = get_local_id(0);
    int at = 2 * t - (t & 31);
    s[at] = 0;
    at += 32;
    s[at] = value(t);
    s[at] += s[at - 1];
    s[at] += s[at - 2];
    s[at] += s[at - 4];
    s[at] += s[at - 8];
    s[at] += s[at - 16];
    out[t] = s[at];
}

kernel void looped(global int *out, int n) {
    volatile local int s[32];
    int t = get_local_id(0);
    s[t] = value(t);
    for (int distance = 1; distance < n; distance *= 2)
        if (t >= distance) s[t] += s[t - distance];
    out[t] = s[t];
}

kernel void rotate(global int *out) {
    volatile local int s[3][32];
    int lane = get_local_id(0) % 32;
    int warp = get_local_id(0) / 32;
    s[warp][lane] = value(get_local_id(0));
    for (int i = 0; i <= 3 * warp; i++) s[warp][lane] = s[warp][(lane + 1) % 32];
    out[get_local_id(0)] = s[warp][lane];
}

kernel void rows(global int *out, global const int *starts, int count) {
    volatile local int s[128 + 16];
    volatile local int ends[4][2];
    int t = get_local_id(0);
    int lane = get_global_id(0) & 31;
    int warp = t / 32;
    for (int row = get_global_id(0) / 32; row < count; row += get_global_size(0) / 32) {
        if (lane < 2) ends[warp][lane] = starts[row + lane];
        int sum = 0;
        for (int i = ends[warp][0] + lane; i < ends[warp][1]; i += 32) sum += value(i);
        s[t] = sum;
        s[t] = sum += s[t + 16];
        s[t] = sum += s[t + 8];
        s[t] = sum += s[t + 4];
        s[t] = sum += s[t + 2];
        s[t] = sum += s[t + 1];
        if (lane == 0) out[row] = s[t];
    }
}
