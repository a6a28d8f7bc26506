// The half forms of the image functions round a float pixel to the nearest half.
/*!
[config]
name: image-half
clc_version_min: 12
require_device_extensions: cl_khr_fp16
dimensions: 1

[test]
name: read and write
kernel_name: twice
global_size: 2 0 0
arg_out: 0 image float 3.0 4096.0 \
    image_type 2d image_width 2 image_height 1 image_channel_order R image_channel_data_type FLOAT
arg_in: 1 image float 1.5 2049.0 \
    image_type 2d image_width 2 image_height 1 image_channel_order R image_channel_data_type FLOAT
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

kernel void twice(write_only image2d_t out, read_only image2d_t in) {
    int2 at = (int2)(get_global_id(0), 0);
    write_imageh(out, at, read_imageh(in, at) + read_imageh(in, nearest, at));
}
