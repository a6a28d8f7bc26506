/*!
[config]
name: A loop with a barrier, which each work-item leaves in its own round by returning
clc_version_min: 12

[test]
name: run
kernel_name: rounds
dimensions: 1
global_size: 4 0 0
local_size: 4 0 0
arg_out: 0 buffer int[4] 100 101 102 103
!*/

void count(global int *out, int id) {
    for (int round = 0;; round++) {
        if (round == id) {
            out[id] = round;
            return;
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

kernel void rounds(global int *out) {
    count(out, get_local_id(0));
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[get_local_id(0)] += 100;
}
