// Intel's block reads and writes: the lanes take neighbouring words, and the components follow a sub-group apart.
/*!
[config]
name: sub-group-blocks
global_size: 8 0 0
local_size: 8 0 0

[test]
name: buffers, with the last block partly out of range
kernel_name: buffers
arg_in: 0 buffer uint[28] 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28
arg_out: 1 buffer uint[32] 90 101 112 123 134 145 156 167 10 21 32 43 54 65 76 87 250 261 272 283 4 5 6 7 170 \
    181 192 203 214 225 236 247

[test]
name: a read beyond an image is clamped to its edge
kernel_name: read_block
arg_in: 0 image uint 0 1 2 3 4 5 6 7 8 9 100 101 102 103 104 105 106 107 108 109 200 201 202 203 204 205 206 \
    207 208 209 image_type 2d image_width 10 image_height 3 image_channel_order R image_channel_data_type \
    UNSIGNED_INT32
arg_out: 1 buffer uint4[8] 4 4 104 204 5 5 105 205 6 6 106 206 7 7 107 207 8 8 108 208 9 9 109 209 9 9 109 209 \
    9 9 109 209

[test]
name: a write beyond an image is dropped
kernel_name: write_block
arg_out: 0 image uint 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 11 21 31 41 51 image_type 2d \
    image_width 10 image_height 3 image_channel_order R image_channel_data_type UNSIGNED_INT32
!*/

#define BY_8 __attribute__((intel_reqd_sub_group_size(8)))

BY_8 kernel void buffers(global const uint *in, global uint *out) {
    uint4 block = intel_sub_group_block_read4(in) * 10 + get_sub_group_local_id();
    intel_sub_group_block_write2(out, block.yx);
    intel_sub_group_block_write(out + 16, block.w);
    intel_sub_group_block_write(out + 24, block.z);
}

BY_8 kernel void read_block(read_only image2d_t image, global uint4 *out) {
    out[get_global_id(0)] = intel_sub_group_block_read4(image, (int2)(16, -1));
}

BY_8 kernel void write_block(write_only image2d_t image) {
    intel_sub_group_block_write2(image, (int2)(16, 2), 10 * get_sub_group_local_id() + (uint2)(1, 2));
}
