// Lockstep code beside atomics and locks, which must still make progress.
/*!
[config]
name: lockstep-with-atomics

[test]
name: the first work-item of each warp takes a lock
kernel_name: locked
global_size: 128 0 0
local_size: 128 0 0
arg_out: 0 buffer int[1] 6321
arg_in: 1 int 0

[test]
name: those that a run-time test picks spin on a lock
kernel_name: locked
global_size: 128 0 0
local_size: 128 0 0
arg_out: 0 buffer int[1] 6321
arg_in: 1 int 32

[test]
name: a warp reads what its atomics have added
kernel_name: counted
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer int[2] 1586 1599
!*/
// These are the numbers 0 to 100 in a scrambled order, over and over.
int value(int i) { return i * 37 % 101; }

kernel void locked(global int *out, int spacing) {
    volatile local int s[128];
    volatile local int total;
    local int lock;
    int t = get_local_id(0);
    if (t == 0) total = lock = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    s[t] = value(t);
    for (int distance = 16; distance > 0; distance /= 2) s[t] += s[t ^ distance];
    if (spacing) {
        if (t % spacing == 0) {
            while (atomic_cmpxchg(&lock, 0, 1) != 0) {}
            total += s[t];
            atomic_xchg(&lock, 0);
        }
    } else if (t % 32 == 0) {
        bool is_done = false;
        while (!is_done) {
            if (atomic_cmpxchg(&lock, 0, 1) == 0) {
                total += s[t];
                atomic_xchg(&lock, 0);
                is_done = true;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t == 0) *out = total;
}

kernel void counted(global int *out) {
    volatile local int sums[2];
    int t = get_local_id(0);
    if (t % 32 == 31) sums[t / 32] = 0;
    atomic_add(&sums[t / 32], value(t));
    if (t % 32 == 0) out[t / 32] = sums[t / 32];
}
