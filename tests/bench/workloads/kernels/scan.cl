// Exclusive prefix sum: each group scans a block through a tree in local memory, the blocks' totals are
// scanned in the same way, and then added back.
#define LOG_BANKS 5
#define PADDED(i) ((i) + ((i) >> LOG_BANKS))

__kernel void scan_blocks(__global const uint *in, __global uint *out, __global uint *totals,
                          __local uint *tree, uint n)
{
    uint lid = get_local_id(0), size = get_local_size(0), block = 2 * size;
    uint first = get_group_id(0) * block + lid, second = first + size;
    tree[PADDED(lid)] = first < n ? in[first] : 0;
    tree[PADDED(lid + size)] = second < n ? in[second] : 0;

    uint stride = 1;
    for (uint active = size; active > 0; active >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < active) {
            uint left = stride * (2 * lid + 1) - 1, right = left + stride;
            tree[PADDED(right)] += tree[PADDED(left)];
        }
        stride <<= 1;
    }
    if (lid == 0) {
        totals[get_group_id(0)] = tree[PADDED(block - 1)];
        tree[PADDED(block - 1)] = 0;
    }
    for (uint active = 1; active < block; active <<= 1) {
        stride >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < active) {
            uint left = stride * (2 * lid + 1) - 1, right = left + stride;
            uint carried = tree[PADDED(left)];
            tree[PADDED(left)] = tree[PADDED(right)];
            tree[PADDED(right)] += carried;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (first < n) out[first] = tree[PADDED(lid)];
    if (second < n) out[second] = tree[PADDED(lid + size)];
}

__kernel void add_offsets(__global uint *data, __global const uint *offsets, uint n)
{
    uint offset = offsets[get_group_id(0)];
    uint i = get_group_id(0) * 2 * get_local_size(0) + get_local_id(0);
    if (i < n) data[i] += offset;
    i += get_local_size(0);
    if (i < n) data[i] += offset;
}
