// Bitonic sort of a power of two of keys. Steps that stay within a block run in local memory; each of the
// others is a launch of its own.
#define BLOCK 512

inline void order(__local uint *a, __local uint *b, bool ascending)
{
    if ((*a > *b) == ascending) {
        uint kept = *a;
        *a = *b;
        *b = kept;
    }
}

// Sorts each of the block's bitonic runs of `length` keys.
inline void merge(__local uint *keys, uint length, bool ascending)
{
    uint lid = get_local_id(0);
    for (uint stride = length / 2; stride > 0; stride >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint low = 2 * lid - (lid & (stride - 1));
        order(&keys[low], &keys[low + stride], ascending);
    }
}

__kernel __attribute__((reqd_work_group_size(BLOCK / 2, 1, 1)))
void sort_blocks(__global const uint *in, __global uint *out)
{
    __local uint keys[BLOCK];
    uint lid = get_local_id(0);
    in += get_group_id(0) * BLOCK + lid;
    out += get_group_id(0) * BLOCK + lid;
    keys[lid] = in[0];
    keys[lid + BLOCK / 2] = in[BLOCK / 2];
    for (uint length = 2; length <= BLOCK; length <<= 1)
        merge(keys, length, (get_global_id(0) & (length / 2)) == 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = keys[lid];
    out[BLOCK / 2] = keys[lid + BLOCK / 2];
}

// One step of merging runs of `length` keys: compares the halves of each `span` keys.
__kernel void merge_step(__global uint *keys, uint length, uint span)
{
    uint i = get_global_id(0), stride = span / 2;
    uint low = 2 * i - (i & (stride - 1));
    uint a = keys[low], b = keys[low + stride];
    bool ascending = (i & (length / 2)) == 0;
    keys[low] = ascending ? min(a, b) : max(a, b);
    keys[low + stride] = ascending ? max(a, b) : min(a, b);
}

__kernel __attribute__((reqd_work_group_size(BLOCK / 2, 1, 1)))
void merge_blocks(__global uint *data, uint length)
{
    __local uint keys[BLOCK];
    uint lid = get_local_id(0);
    data += get_group_id(0) * BLOCK + lid;
    keys[lid] = data[0];
    keys[lid + BLOCK / 2] = data[BLOCK / 2];
    merge(keys, BLOCK, (get_global_id(0) & (length / 2)) == 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    data[0] = keys[lid];
    data[BLOCK / 2] = keys[lid + BLOCK / 2];
}
