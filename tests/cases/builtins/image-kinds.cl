// Samplers act on every axis of an image, but not on the layer of an array, which is rounded and clamped.
/*!
[config]
name: image-kinds
clc_version_min: 12
dimensions: 1

[test]
name: 1d, repeat, linear, normalised
kernel_name: sample_1d
global_size: 4 0 0
arg_out: 0 buffer float[4] 1.75 8.75 1.75 7.75
arg_in: 1 buffer float[16] 0.3125 0.625 0.4375 0.0 -0.1875 0.375 1.5 0.0 1.3125 -0.625 -0.8125 0.0 \
    0.9375 0.875 7.0625 0.0
arg_in: 2 image float 1.0 2.0 5.0 10.0 \
    image_type 1d image_width 4 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode REPEAT filter_mode LINEAR

[test]
name: 1d, mirrored repeat, nearest, normalised
kernel_name: sample_1d
global_size: 4 0 0
arg_out: 0 buffer float[4] 2.0 1.0 5.0 10.0
arg_in: 1 buffer float[16] 0.3125 0.625 0.4375 0.0 -0.1875 0.375 1.5 0.0 1.3125 -0.625 -0.8125 0.0 \
    0.9375 0.875 7.0625 0.0
arg_in: 2 image float 1.0 2.0 5.0 10.0 \
    image_type 1d image_width 4 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode MIRRORED_REPEAT filter_mode NEAREST

[test]
name: 1d, clamp, linear
kernel_name: sample_1d
global_size: 4 0 0
arg_out: 0 buffer float[4] 0.8125 0.3125 1.8125 1.4375
arg_in: 1 buffer float[16] 0.3125 0.625 0.4375 0.0 -0.1875 0.375 1.5 0.0 1.3125 -0.625 -0.8125 0.0 \
    0.9375 0.875 7.0625 0.0
arg_in: 2 image float 1.0 2.0 5.0 10.0 \
    image_type 1d image_width 4 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 0 addressing_mode CLAMP filter_mode LINEAR

[test]
name: 1d_array, repeat, linear, normalised
kernel_name: sample_1d_array
global_size: 4 0 0
arg_out: 0 buffer float[4] 23.75 8.75 1.75 41.75
arg_in: 1 buffer float[16] 0.3125 0.625 0.4375 0.0 -0.1875 0.375 1.5 0.0 1.3125 -0.625 -0.8125 0.0 \
    0.9375 0.875 7.0625 0.0
arg_in: 2 image float 1.0 2.0 5.0 10.0 17.0 26.0 37.0 50.0 \
    image_type 1d_array image_width 4 image_array_size 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode REPEAT filter_mode LINEAR

[test]
name: 1d_array, mirrored repeat, nearest, normalised
kernel_name: sample_1d_array
global_size: 4 0 0
arg_out: 0 buffer float[4] 26.0 1.0 5.0 50.0
arg_in: 1 buffer float[16] 0.3125 0.625 0.4375 0.0 -0.1875 0.375 1.5 0.0 1.3125 -0.625 -0.8125 0.0 \
    0.9375 0.875 7.0625 0.0
arg_in: 2 image float 1.0 2.0 5.0 10.0 17.0 26.0 37.0 50.0 \
    image_type 1d_array image_width 4 image_array_size 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode MIRRORED_REPEAT filter_mode NEAREST

[test]
name: 1d_array, clamp, linear
kernel_name: sample_1d_array
global_size: 4 0 0
arg_out: 0 buffer float[4] 13.8125 0.3125 1.8125 20.9375
arg_in: 1 buffer float[16] 0.3125 0.625 0.4375 0.0 -0.1875 0.375 1.5 0.0 1.3125 -0.625 -0.8125 0.0 \
    0.9375 0.875 7.0625 0.0
arg_in: 2 image float 1.0 2.0 5.0 10.0 17.0 26.0 37.0 50.0 \
    image_type 1d_array image_width 4 image_array_size 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 0 addressing_mode CLAMP filter_mode LINEAR

[test]
name: 2d_array, repeat, linear, normalised
kernel_name: sample_2d_array
global_size: 4 0 0
arg_out: 0 buffer float[4] 4.5 89.75 2.25 104.5
arg_in: 1 buffer float[16] 0.3125 0.625 0.4375 0.0 -0.1875 0.375 1.5 0.0 1.3125 -0.625 -0.8125 0.0 \
    0.9375 0.875 7.0625 0.0
arg_in: 2 image float 1.0 2.0 5.0 10.0 17.0 26.0 37.0 50.0 65.0 82.0 101.0 122.0 \
    image_type 2d_array image_width 2 image_height 2 image_array_size 3 image_channel_order R \
    image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode REPEAT filter_mode LINEAR

[test]
name: 2d_array, mirrored repeat, nearest, normalised
kernel_name: sample_2d_array
global_size: 4 0 0
arg_out: 0 buffer float[4] 5.0 65.0 10.0 122.0
arg_in: 1 buffer float[16] 0.3125 0.625 0.4375 0.0 -0.1875 0.375 1.5 0.0 1.3125 -0.625 -0.8125 0.0 \
    0.9375 0.875 7.0625 0.0
arg_in: 2 image float 1.0 2.0 5.0 10.0 17.0 26.0 37.0 50.0 65.0 82.0 101.0 122.0 \
    image_type 2d_array image_width 2 image_height 2 image_array_size 3 image_channel_order R \
    image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode MIRRORED_REPEAT filter_mode NEAREST

[test]
name: 2d_array, clamp, linear
kernel_name: sample_2d_array
global_size: 4 0 0
arg_out: 0 buffer float[4] 1.21875 17.773438 0.0 86.59375
arg_in: 1 buffer float[16] 0.3125 0.625 0.4375 0.0 -0.1875 0.375 1.5 0.0 1.3125 -0.625 -0.8125 0.0 \
    0.9375 0.875 7.0625 0.0
arg_in: 2 image float 1.0 2.0 5.0 10.0 17.0 26.0 37.0 50.0 65.0 82.0 101.0 122.0 \
    image_type 2d_array image_width 2 image_height 2 image_array_size 3 image_channel_order R \
    image_channel_data_type FLOAT
arg_in: 3 sampler normalized_coords 0 addressing_mode CLAMP filter_mode LINEAR

[test]
name: 3d, repeat, linear, normalised
kernel_name: sample_3d
global_size: 4 0 0
arg_out: 0 buffer float[4] 48.75 60.25 7.5 55.25
arg_in: 1 buffer float[16] 0.3125 0.625 0.4375 0.0 -0.1875 0.375 1.5 0.0 1.3125 -0.625 -0.8125 0.0 \
    0.9375 0.875 7.0625 0.0
arg_in: 2 image float 1.0 2.0 5.0 10.0 17.0 26.0 37.0 50.0 65.0 82.0 101.0 122.0 145.0 170.0 197.0 226.0 \
    image_type 3d image_width 2 image_height 2 image_depth 4 image_channel_order R image_channel_data_type \
    FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode REPEAT filter_mode LINEAR

[test]
name: 3d, mirrored repeat, nearest, normalised
kernel_name: sample_3d
global_size: 4 0 0
arg_out: 0 buffer float[4] 37.0 65.0 226.0 226.0
arg_in: 1 buffer float[16] 0.3125 0.625 0.4375 0.0 -0.1875 0.375 1.5 0.0 1.3125 -0.625 -0.8125 0.0 \
    0.9375 0.875 7.0625 0.0
arg_in: 2 image float 1.0 2.0 5.0 10.0 17.0 26.0 37.0 50.0 65.0 82.0 101.0 122.0 145.0 170.0 197.0 226.0 \
    image_type 3d image_width 2 image_height 2 image_depth 4 image_channel_order R image_channel_data_type \
    FLOAT
arg_in: 3 sampler normalized_coords 1 addressing_mode MIRRORED_REPEAT filter_mode NEAREST

[test]
name: 3d, clamp, linear
kernel_name: sample_3d
global_size: 4 0 0
arg_out: 0 buffer float[4] 1.1425781 4.6484375 0.0 0.0
arg_in: 1 buffer float[16] 0.3125 0.625 0.4375 0.0 -0.1875 0.375 1.5 0.0 1.3125 -0.625 -0.8125 0.0 \
    0.9375 0.875 7.0625 0.0
arg_in: 2 image float 1.0 2.0 5.0 10.0 17.0 26.0 37.0 50.0 65.0 82.0 101.0 122.0 145.0 170.0 197.0 226.0 \
    image_type 3d image_width 2 image_height 2 image_depth 4 image_channel_order R image_channel_data_type \
    FLOAT
arg_in: 3 sampler normalized_coords 0 addressing_mode CLAMP filter_mode LINEAR

[test]
name: queries
kernel_name: queries
global_size: 1 0 0
arg_out: 0 buffer int[16] 5 2 3 3 1 2 2 1 3 1 2 0 1 1 1 1
arg_in: 1 image uchar 0 0 0 0 0 \
    image_type 1d image_width 5 image_channel_order R image_channel_data_type UNORM_INT8
arg_in: 2 image uchar 0 0 0 0 0 0 \
    image_type 1d_array image_width 2 image_array_size 3 image_channel_order R image_channel_data_type \
    UNORM_INT8
arg_in: 3 image uchar 0 0 0 0 0 0 \
    image_type 2d_array image_width 1 image_height 2 image_array_size 3 image_channel_order R \
    image_channel_data_type UNORM_INT8
arg_in: 4 image uchar 0 0 0 0 0 0 \
    image_type 3d image_width 3 image_height 1 image_depth 2 image_channel_order R image_channel_data_type \
    UNORM_INT8
!*/

#define SAMPLE(kind, lanes) \
    kernel void sample_##kind(global float *out, global const float4 *at, image##kind##_t image, \
                              sampler_t s) { \
        out[get_global_id(0)] = read_imagef(image, s, at[get_global_id(0)].lanes).x; \
    }
SAMPLE(1d, x) SAMPLE(1d_array, xy) SAMPLE(2d_array, xyzw) SAMPLE(3d, xyzw)

kernel void queries(global int4 *out, image1d_t a, image1d_array_t b, image2d_array_t c, image3d_t d) {
    out[0] = (int4)(get_image_width(a), get_image_width(b), get_image_array_size(b), get_image_array_size(c));
    out[1] = (int4)(get_image_dim(c), get_image_depth(d), get_image_height(d));
    out[2] = get_image_dim(d);
    out[3] = (int4)(get_image_channel_order(a) == CLK_R, get_image_channel_order(d) == CLK_R,
                    get_image_channel_data_type(b) == CLK_UNORM_INT8,
                    get_image_channel_data_type(c) == CLK_UNORM_INT8);
}
