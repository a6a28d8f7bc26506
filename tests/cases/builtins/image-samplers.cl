// Every addressing mode and filter on a 2D image, inside it, at its edges and beyond them.
/*!
[config]
name: image-samplers
clc_version_min: 12
dimensions: 1

[test]
name: clamp to edge, nearest
kernel_name: given
global_size: 8 0 0
arg_out: 0 buffer float[8] 32.0 1.0 128.0 1.0 8.0 16.0 8.0 64.0
arg_in: 1 buffer float[16] 1.25 1.25 0.25 0.25 3.75 1.75 -0.75 0.75 5.25 -1.25 -10.25 6.25 4.0 0.0 2.25 \
    2.25
arg_in: 2 image float 1.0 2.0 4.0 8.0 16.0 32.0 64.0 128.0 \
    image_type 2d image_width 4 image_height 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 0 addressing_mode CLAMP_TO_EDGE filter_mode NEAREST

[test]
name: clamp to edge, linear
kernel_name: given
global_size: 8 0 0
arg_out: 0 buffer float[8] 21.4375 1.0 128.0 4.75 8.0 16.0 8.0 56.0
arg_in: 1 buffer float[16] 1.25 1.25 0.25 0.25 3.75 1.75 -0.75 0.75 5.25 -1.25 -10.25 6.25 4.0 0.0 2.25 \
    2.25
arg_in: 2 image float 1.0 2.0 4.0 8.0 16.0 32.0 64.0 128.0 \
    image_type 2d image_width 4 image_height 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 0 addressing_mode CLAMP_TO_EDGE filter_mode LINEAR

[test]
name: clamp to edge, nearest, normalised
kernel_name: given
global_size: 8 0 0
arg_out: 0 buffer float[8] 32.0 1.0 128.0 1.0 8.0 16.0 8.0 64.0
arg_in: 1 buffer float[16] 0.3125 0.625 0.0625 0.125 0.9375 0.875 -0.1875 0.375 1.3125 -0.625 -2.5625 \
    3.125 1.0 0.0 0.5625 1.125
arg_in: 2 image float 1.0 2.0 4.0 8.0 16.0 32.0 64.0 128.0 \
    image_type 2d image_width 4 image_height 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode CLAMP_TO_EDGE filter_mode NEAREST

[test]
name: clamp to edge, linear, normalised
kernel_name: given
global_size: 8 0 0
arg_out: 0 buffer float[8] 21.4375 1.0 128.0 4.75 8.0 16.0 8.0 56.0
arg_in: 1 buffer float[16] 0.3125 0.625 0.0625 0.125 0.9375 0.875 -0.1875 0.375 1.3125 -0.625 -2.5625 \
    3.125 1.0 0.0 0.5625 1.125
arg_in: 2 image float 1.0 2.0 4.0 8.0 16.0 32.0 64.0 128.0 \
    image_type 2d image_width 4 image_height 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode CLAMP_TO_EDGE filter_mode LINEAR

[test]
name: clamp, nearest
kernel_name: given
global_size: 8 0 0
arg_out: 0 buffer float[8] 32.0 1.0 128.0 0.0 0.0 0.0 0.0 0.0
arg_in: 1 buffer float[16] 1.25 1.25 0.25 0.25 3.75 1.75 -0.75 0.75 5.25 -1.25 -10.25 6.25 4.0 0.0 2.25 \
    2.25
arg_in: 2 image float 1.0 2.0 4.0 8.0 16.0 32.0 64.0 128.0 \
    image_type 2d image_width 4 image_height 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 0 addressing_mode CLAMP filter_mode NEAREST

[test]
name: clamp, linear
kernel_name: given
global_size: 8 0 0
arg_out: 0 buffer float[8] 21.4375 0.5625 72.0 0.0 0.0 0.0 2.0 14.0
arg_in: 1 buffer float[16] 1.25 1.25 0.25 0.25 3.75 1.75 -0.75 0.75 5.25 -1.25 -10.25 6.25 4.0 0.0 2.25 \
    2.25
arg_in: 2 image float 1.0 2.0 4.0 8.0 16.0 32.0 64.0 128.0 \
    image_type 2d image_width 4 image_height 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 0 addressing_mode CLAMP filter_mode LINEAR

[test]
name: clamp, nearest, normalised
kernel_name: given
global_size: 8 0 0
arg_out: 0 buffer float[8] 32.0 1.0 128.0 0.0 0.0 0.0 0.0 0.0
arg_in: 1 buffer float[16] 0.3125 0.625 0.0625 0.125 0.9375 0.875 -0.1875 0.375 1.3125 -0.625 -2.5625 \
    3.125 1.0 0.0 0.5625 1.125
arg_in: 2 image float 1.0 2.0 4.0 8.0 16.0 32.0 64.0 128.0 \
    image_type 2d image_width 4 image_height 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode CLAMP filter_mode NEAREST

[test]
name: clamp, linear, normalised
kernel_name: given
global_size: 8 0 0
arg_out: 0 buffer float[8] 21.4375 0.5625 72.0 0.0 0.0 0.0 2.0 14.0
arg_in: 1 buffer float[16] 0.3125 0.625 0.0625 0.125 0.9375 0.875 -0.1875 0.375 1.3125 -0.625 -2.5625 \
    3.125 1.0 0.0 0.5625 1.125
arg_in: 2 image float 1.0 2.0 4.0 8.0 16.0 32.0 64.0 128.0 \
    image_type 2d image_width 4 image_height 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode CLAMP filter_mode LINEAR

[test]
name: repeat, nearest, normalised
kernel_name: given
global_size: 8 0 0
arg_out: 0 buffer float[8] 32.0 1.0 128.0 8.0 2.0 2.0 1.0 4.0
arg_in: 1 buffer float[16] 0.3125 0.625 0.0625 0.125 0.9375 0.875 -0.1875 0.375 1.3125 -0.625 -2.5625 \
    3.125 1.0 0.0 0.5625 1.125
arg_in: 2 image float 1.0 2.0 4.0 8.0 16.0 32.0 64.0 128.0 \
    image_type 2d image_width 4 image_height 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode REPEAT filter_mode NEAREST

[test]
name: repeat, linear, normalised
kernel_name: given
global_size: 8 0 0
arg_out: 0 buffer float[8] 21.4375 13.0625 76.5625 33.25 8.3125 11.875 38.25 16.625
arg_in: 1 buffer float[16] 0.3125 0.625 0.0625 0.125 0.9375 0.875 -0.1875 0.375 1.3125 -0.625 -2.5625 \
    3.125 1.0 0.0 0.5625 1.125
arg_in: 2 image float 1.0 2.0 4.0 8.0 16.0 32.0 64.0 128.0 \
    image_type 2d image_width 4 image_height 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode REPEAT filter_mode LINEAR

[test]
name: mirrored repeat, nearest, normalised
kernel_name: given
global_size: 8 0 0
arg_out: 0 buffer float[8] 32.0 1.0 128.0 1.0 64.0 64.0 8.0 64.0
arg_in: 1 buffer float[16] 0.3125 0.625 0.0625 0.125 0.9375 0.875 -0.1875 0.375 1.3125 -0.625 -2.5625 \
    3.125 1.0 0.0 0.5625 1.125
arg_in: 2 image float 1.0 2.0 4.0 8.0 16.0 32.0 64.0 128.0 \
    image_type 2d image_width 4 image_height 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode MIRRORED_REPEAT filter_mode NEAREST

[test]
name: mirrored repeat, linear, normalised
kernel_name: given
global_size: 8 0 0
arg_out: 0 buffer float[8] 21.4375 1.0 128.0 5.9375 61.25 56.0 8.0 56.0
arg_in: 1 buffer float[16] 0.3125 0.625 0.0625 0.125 0.9375 0.875 -0.1875 0.375 1.3125 -0.625 -2.5625 \
    3.125 1.0 0.0 0.5625 1.125
arg_in: 2 image float 1.0 2.0 4.0 8.0 16.0 32.0 64.0 128.0 \
    image_type 2d image_width 4 image_height 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode MIRRORED_REPEAT filter_mode LINEAR

[test]
name: samplers in the source, integer coordinates
kernel_name: declared
global_size: 6 0 0
arg_out: 0 buffer float[24] 1.0 1.0 1.0 0.0 128.0 128.0 1.0 0.0 16.0 0.0 1.0 0.0 8.0 0.0 1.0 0.0 4.0 0.0 \
    1.0 0.0 8.0 0.0 1.0 0.0
arg_in: 1 buffer int[12] 0 0 3 1 -1 1 4 0 2 -7 2147483647 -2147483648
arg_in: 2 image float 1.0 2.0 4.0 8.0 16.0 32.0 64.0 128.0 \
    image_type 2d image_width 4 image_height 2 image_channel_order R image_channel_data_type FLOAT
!*/

kernel void given(global float *out, global const float2 *at, read_only image2d_t image, sampler_t sampler) {
    out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]).x;
}

constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void declared(global float4 *out, global const int2 *at, image2d_t image) {
    const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    int i = get_global_id(0);
    out[i] = (float4)(read_imagef(image, edge, at[i]).x, read_imagef(image, border, at[i]).xwy);
}
