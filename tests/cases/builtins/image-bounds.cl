// With no sampler, a position that is outside on any one axis reads zero and drops a write. It never
// reaches another row or layer.
/*!
[config]
name: image-bounds
clc_version_min: 12
dimensions: 1

[test]
name: read 1d
kernel_name: read_1d
global_size: 4 0 0
arg_out: 0 buffer float[8] 10.0 1.0 2.0 1.0 0.0 0.0 0.0 0.0
arg_in: 1 buffer int[16] 3 0 0 0 1 0 0 0 4 0 0 0 -1 0 0 0
arg_in: 2 image float 1.0 2.0 5.0 10.0 \
    image_type 1d image_width 4 image_channel_order R image_channel_data_type FLOAT

[test]
name: write 1d
kernel_name: write_1d
global_size: 4 0 0
arg_out: 0 image uchar 0 2 0 1 \
    image_type 1d image_width 4 image_channel_order R image_channel_data_type UNSIGNED_INT8
arg_in: 1 buffer int[16] 3 0 0 0 1 0 0 0 4 0 0 0 -1 0 0 0

[test]
name: read 1d_buffer
kernel_name: read_1d_buffer
global_size: 4 0 0
arg_out: 0 buffer float[8] 10.0 1.0 2.0 1.0 0.0 0.0 0.0 0.0
arg_in: 1 buffer int[16] 3 0 0 0 1 0 0 0 4 0 0 0 -1 0 0 0
arg_in: 2 image float 1.0 2.0 5.0 10.0 \
    image_type 1d_buffer image_width 4 image_channel_order R image_channel_data_type FLOAT

[test]
name: write 1d_buffer
kernel_name: write_1d_buffer
global_size: 4 0 0
arg_out: 0 image uchar 0 2 0 1 \
    image_type 1d_buffer image_width 4 image_channel_order R image_channel_data_type UNSIGNED_INT8
arg_in: 1 buffer int[16] 3 0 0 0 1 0 0 0 4 0 0 0 -1 0 0 0

[test]
name: read 1d_array
kernel_name: read_1d_array
global_size: 6 0 0
arg_out: 0 buffer float[12] 50.0 1.0 2.0 1.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0
arg_in: 1 buffer int[24] 3 1 0 0 1 0 0 0 4 0 0 0 -1 1 0 0 0 2 0 0 1 -1 0 0
arg_in: 2 image float 1.0 2.0 5.0 10.0 17.0 26.0 37.0 50.0 \
    image_type 1d_array image_width 4 image_array_size 2 image_channel_order R image_channel_data_type FLOAT

[test]
name: write 1d_array
kernel_name: write_1d_array
global_size: 6 0 0
arg_out: 0 image uchar 0 2 0 0 0 0 0 1 \
    image_type 1d_array image_width 4 image_array_size 2 image_channel_order R image_channel_data_type \
    UNSIGNED_INT8
arg_in: 1 buffer int[24] 3 1 0 0 1 0 0 0 4 0 0 0 -1 1 0 0 0 2 0 0 1 -1 0 0

[test]
name: read 2d
kernel_name: read_2d
global_size: 6 0 0
arg_out: 0 buffer float[12] 50.0 1.0 2.0 1.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0
arg_in: 1 buffer int[24] 1 3 0 0 1 0 0 0 2 0 0 0 -1 1 0 0 0 4 0 0 1 -1 0 0
arg_in: 2 image float 1.0 2.0 5.0 10.0 17.0 26.0 37.0 50.0 \
    image_type 2d image_width 2 image_height 4 image_channel_order R image_channel_data_type FLOAT

[test]
name: write 2d
kernel_name: write_2d
global_size: 6 0 0
arg_out: 0 image uchar 0 2 0 0 0 0 0 1 \
    image_type 2d image_width 2 image_height 4 image_channel_order R image_channel_data_type UNSIGNED_INT8
arg_in: 1 buffer int[24] 1 3 0 0 1 0 0 0 2 0 0 0 -1 1 0 0 0 4 0 0 1 -1 0 0

[test]
name: read 2d_array
kernel_name: read_2d_array
global_size: 8 0 0
arg_out: 0 buffer float[16] 122.0 1.0 2.0 1.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0
arg_in: 1 buffer int[32] 1 1 2 0 1 0 0 0 2 0 0 0 -1 1 1 0 0 2 0 0 1 -1 1 0 0 0 3 0 1 1 -1 0
arg_in: 2 image float 1.0 2.0 5.0 10.0 17.0 26.0 37.0 50.0 65.0 82.0 101.0 122.0 \
    image_type 2d_array image_width 2 image_height 2 image_array_size 3 image_channel_order R \
    image_channel_data_type FLOAT

[test]
name: write 2d_array
kernel_name: write_2d_array
global_size: 8 0 0
arg_out: 0 image uchar 0 2 0 0 0 0 0 0 0 0 0 1 \
    image_type 2d_array image_width 2 image_height 2 image_array_size 3 image_channel_order R \
    image_channel_data_type UNSIGNED_INT8
arg_in: 1 buffer int[32] 1 1 2 0 1 0 0 0 2 0 0 0 -1 1 1 0 0 2 0 0 1 -1 1 0 0 0 3 0 1 1 -1 0

[test]
name: read 3d
kernel_name: read_3d
global_size: 8 0 0
arg_out: 0 buffer float[16] 226.0 1.0 2.0 1.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0
arg_in: 1 buffer int[32] 1 1 3 0 1 0 0 0 2 0 0 0 -1 1 1 0 0 2 0 0 1 -1 1 0 0 0 4 0 1 1 -1 0
arg_in: 2 image float 1.0 2.0 5.0 10.0 17.0 26.0 37.0 50.0 65.0 82.0 101.0 122.0 145.0 170.0 197.0 226.0 \
    image_type 3d image_width 2 image_height 2 image_depth 4 image_channel_order R image_channel_data_type \
    FLOAT

[test]
name: write 3d
kernel_name: write_3d
global_size: 8 0 0
arg_out: 0 image uchar 0 2 0 0 0 0 0 0 0 0 0 0 0 0 0 1 \
    image_type 3d image_width 2 image_height 2 image_depth 4 image_channel_order R image_channel_data_type \
    UNSIGNED_INT8
arg_in: 1 buffer int[32] 1 1 3 0 1 0 0 0 2 0 0 0 -1 1 1 0 0 2 0 0 1 -1 1 0 0 0 4 0 1 1 -1 0
!*/

#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

#define ACCESS(kind, lanes) \
    kernel void read_##kind(global float2 *out, global const int4 *at, read_only image##kind##_t image) { \
        out[get_global_id(0)] = read_imagef(image, at[get_global_id(0)].lanes).xw; \
    } \
    kernel void write_##kind(write_only image##kind##_t image, global const int4 *at) { \
        write_imageui(image, at[get_global_id(0)].lanes, (uint4)(get_global_id(0) + 1)); \
    }
ACCESS(1d, x) ACCESS(1d_buffer, x) ACCESS(1d_array, xy) ACCESS(2d, xy) ACCESS(2d_array, xyzw) ACCESS(3d, xyzw)
