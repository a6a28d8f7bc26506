// Groups of any shape up to 1,024 keep their ids, private arrays and barriers on a device that allows 256.
/*!
[config]
name: groups-larger-than-the-device
clc_version_min: 12
kernel_name: test

[test]
name: 1024 x 1 x 1
dimensions: 3
global_size: 1024 1 1
local_size: 1024 1 1
arg_in: 0 buffer uint[2] 0 0
arg_out: 0 buffer uint[2] 178956800 1024

[test]
name: 10 x 10 x 10
dimensions: 3
global_size: 10 10 10
local_size: 10 10 10
arg_in: 0 buffer uint[2] 0 0
arg_out: 0 buffer uint[2] 18744000 1000

[test]
name: 509 x 1 x 1
dimensions: 3
global_size: 509 1 1
local_size: 509 1 1
arg_in: 0 buffer uint[2] 0 0
arg_out: 0 buffer uint[2] 21978620 509

[test]
name: 1 x 2 x 128
dimensions: 3
global_size: 1 2 128
local_size: 1 2 128
arg_in: 0 buffer uint[2] 0 0
arg_out: 0 buffer uint[2] 9778368 256
!*/

kernel void test(global uint *sums)
{
    local uint tile[1024], rounds;
    uint count = get_local_size(0) * get_local_size(1) * get_local_size(2), own[3];
    uint id = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_global_id(0);
    own[id % 3] = get_local_id(0) + 3 * get_global_id(1) + 7 * get_local_id(2);
    if (id == 0) rounds = 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint round = 0; round < rounds; round++) {
        tile[id] = own[id % 3];
        barrier(CLK_LOCAL_MEM_FENCE);
        own[id % 3] = tile[count - 1 - id];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    atomic_add(sums, (id + 1) * own[id % 3]);
    atomic_inc(sums + 1);
}
