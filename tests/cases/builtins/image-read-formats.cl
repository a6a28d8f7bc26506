// Every channel type and channel order, read.
/*!
[config]
name: image-read-formats
clc_version_min: 12
dimensions: 1

[test]
name: RGBA UNORM_INT8
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.2509804 0.0 1.0 0.69803923 1.0 0.0 0.003921569 0.5019608 0.0 0.0 1.0 1.0 \
    tolerance 1 ulp
arg_in: 1 image uchar4 64 0 255 178 255 0 1 128 0 0 255 255 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type UNORM_INT8

[test]
name: RGBA UNORM_INT16
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.2500038 0.0 1.0 0.69999236 1.0 0.0 0.0019989319 0.5000076 0.0 0.0 1.0 \
    0.9989929 tolerance 1 ulp
arg_in: 1 image ushort4 16384 0 65535 45874 65535 0 131 32768 0 0 65535 65469 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type UNORM_INT16

[test]
name: RGBA SNORM_INT8
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.2519685 -0.2992126 1.0 0.7007874 1.0 -1.0 0.0 0.503937 -1.0 0.0 1.0 1.0 \
    tolerance 1 ulp
arg_in: 1 image char4 32 -38 127 89 127 -128 0 64 -127 0 127 127 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type SNORM_INT8

[test]
name: RGBA SNORM_INT16
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.25000763 -0.29999694 1.0 0.700003 1.0 -1.0 0.0020142216 0.50001526 -1.0 \
    0.0 1.0 0.99899286 tolerance 1 ulp
arg_in: 1 image short4 8192 -9830 32767 22937 32767 -32768 66 16384 -32767 0 32767 32734 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type SNORM_INT16

[test]
name: RGBA HALF_FLOAT
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.25 -0.30004883 1.0 0.7001953 2.0 -2.0 0.0020008087 0.5 -1.0 0.0 inf \
    0.99902344
arg_in: 1 image ushort4 13312 46285 15360 14746 16384 49152 6169 14336 48128 0 31744 15358 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type HALF_FLOAT

[test]
name: RGBA FLOAT
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999
arg_in: 1 image float4 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type FLOAT

[test]
name: RGBA SIGNED_INT8
kernel_name: readi
global_size: 3 0 0
arg_out: 0 buffer int[12] 1 -2 127 -128 127 -128 127 -128 127 -128 0 7
arg_in: 1 image char4 1 -2 127 -128 127 -128 127 -128 127 -128 0 7 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type SIGNED_INT8

[test]
name: RGBA SIGNED_INT16
kernel_name: readi
global_size: 3 0 0
arg_out: 0 buffer int[12] 1 -2 127 -128 300 -300 32767 -32768 32767 -32768 0 7
arg_in: 1 image short4 1 -2 127 -128 300 -300 32767 -32768 32767 -32768 0 7 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type SIGNED_INT16

[test]
name: RGBA SIGNED_INT32
kernel_name: readi
global_size: 3 0 0
arg_out: 0 buffer int[12] 1 -2 127 -128 300 -300 40000 -40000 2147483647 -2147483648 0 7
arg_in: 1 image int4 1 -2 127 -128 300 -300 40000 -40000 2147483647 -2147483648 0 7 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type SIGNED_INT32

[test]
name: RGBA UNSIGNED_INT8
kernel_name: readui
global_size: 3 0 0
arg_out: 0 buffer uint[12] 1 2 255 128 255 0 255 255 255 255 9 7
arg_in: 1 image uchar4 1 2 255 128 255 0 255 255 255 255 9 7 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type \
    UNSIGNED_INT8

[test]
name: RGBA UNSIGNED_INT16
kernel_name: readui
global_size: 3 0 0
arg_out: 0 buffer uint[12] 1 2 255 128 300 0 65535 65535 65535 65535 9 7
arg_in: 1 image ushort4 1 2 255 128 300 0 65535 65535 65535 65535 9 7 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type \
    UNSIGNED_INT16

[test]
name: RGBA UNSIGNED_INT32
kernel_name: readui
global_size: 3 0 0
arg_out: 0 buffer uint[12] 1 2 255 128 300 0 70000 65535 4294967295 2147483648 9 7
arg_in: 1 image uint4 1 2 255 128 300 0 70000 65535 4294967295 2147483648 9 7 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type \
    UNSIGNED_INT32

[test]
name: R UNORM_INT8
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.2509804 0.0 0.0 1.0 1.0 0.0 0.0 1.0 0.0 0.0 0.0 1.0 tolerance 1 ulp
arg_in: 1 image uchar 64 255 0 \
    image_type 2d image_width 3 image_height 1 image_channel_order R image_channel_data_type UNORM_INT8

[test]
name: R SIGNED_INT16
kernel_name: readi
global_size: 3 0 0
arg_out: 0 buffer int[12] 1 0 0 1 300 0 0 1 32767 0 0 1
arg_in: 1 image short 1 300 32767 \
    image_type 2d image_width 3 image_height 1 image_channel_order R image_channel_data_type SIGNED_INT16

[test]
name: R HALF_FLOAT
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.25 0.0 0.0 1.0 2.0 0.0 0.0 1.0 -1.0 0.0 0.0 1.0
arg_in: 1 image ushort 13312 16384 48128 \
    image_type 2d image_width 3 image_height 1 image_channel_order R image_channel_data_type HALF_FLOAT

[test]
name: R UNSIGNED_INT32
kernel_name: readui
global_size: 3 0 0
arg_out: 0 buffer uint[12] 1 0 0 1 300 0 0 1 4294967295 0 0 1
arg_in: 1 image uint 1 300 4294967295 \
    image_type 2d image_width 3 image_height 1 image_channel_order R image_channel_data_type UNSIGNED_INT32

[test]
name: RG SNORM_INT8
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.2519685 -0.2992126 0.0 1.0 1.0 -1.0 0.0 1.0 -1.0 0.0 0.0 1.0 tolerance 1 \
    ulp
arg_in: 1 image char2 32 -38 127 -128 -127 0 \
    image_type 2d image_width 3 image_height 1 image_channel_order RG image_channel_data_type SNORM_INT8

[test]
name: RG UNORM_INT16
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.2500038 0.0 0.0 1.0 1.0 0.0 0.0 1.0 0.0 0.0 0.0 1.0 tolerance 1 ulp
arg_in: 1 image ushort2 16384 0 65535 0 0 0 \
    image_type 2d image_width 3 image_height 1 image_channel_order RG image_channel_data_type UNORM_INT16

[test]
name: RG FLOAT
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.25 -0.3 0.0 1.0 2.0 -2.0 0.0 1.0 -1.0 0.0 0.0 1.0
arg_in: 1 image float2 0.25 -0.3 2.0 -2.0 -1.0 0.0 \
    image_type 2d image_width 3 image_height 1 image_channel_order RG image_channel_data_type FLOAT

[test]
name: BGRA UNORM_INT8
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.2509804 0.0 1.0 0.69803923 1.0 0.0 0.003921569 0.5019608 0.0 0.0 1.0 1.0 \
    tolerance 1 ulp
arg_in: 1 image uchar4 255 0 64 178 1 0 255 128 255 0 0 255 \
    image_type 2d image_width 3 image_height 1 image_channel_order BGRA image_channel_data_type UNORM_INT8

[test]
name: BGRA SIGNED_INT8
kernel_name: readi
global_size: 3 0 0
arg_out: 0 buffer int[12] 1 -2 127 -128 127 -128 127 -128 127 -128 0 7
arg_in: 1 image char4 127 -2 1 -128 127 -128 127 -128 0 -128 127 7 \
    image_type 2d image_width 3 image_height 1 image_channel_order BGRA image_channel_data_type SIGNED_INT8

[test]
name: ARGB UNORM_INT8
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.2509804 0.0 1.0 0.69803923 1.0 0.0 0.003921569 0.5019608 0.0 0.0 1.0 1.0 \
    tolerance 1 ulp
arg_in: 1 image uchar4 178 64 0 255 128 255 0 1 255 0 0 255 \
    image_type 2d image_width 3 image_height 1 image_channel_order ARGB image_channel_data_type UNORM_INT8

[test]
name: A UNORM_INT8
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.0 0.0 0.0 0.69803923 0.0 0.0 0.0 0.5019608 0.0 0.0 0.0 1.0 tolerance 1 ulp
arg_in: 1 image uchar 178 128 255 \
    image_type 2d image_width 3 image_height 1 image_channel_order A image_channel_data_type UNORM_INT8

[test]
name: RA FLOAT
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.25 0.0 0.0 0.7 2.0 0.0 0.0 0.5 -1.0 0.0 0.0 0.999
arg_in: 1 image float2 0.25 0.7 2.0 0.5 -1.0 0.999 \
    image_type 2d image_width 3 image_height 1 image_channel_order RA image_channel_data_type FLOAT

[test]
name: INTENSITY UNORM_INT16
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.2500038 0.2500038 0.2500038 0.2500038 1.0 1.0 1.0 1.0 0.0 0.0 0.0 0.0 \
    tolerance 1 ulp
arg_in: 1 image ushort 16384 65535 0 \
    image_type 2d image_width 3 image_height 1 image_channel_order INTENSITY image_channel_data_type \
    UNORM_INT16

[test]
name: LUMINANCE FLOAT
kernel_name: readf
global_size: 3 0 0
arg_out: 0 buffer float[12] 0.25 0.25 0.25 1.0 2.0 2.0 2.0 1.0 -1.0 -1.0 -1.0 1.0
arg_in: 1 image float 0.25 2.0 -1.0 \
    image_type 2d image_width 3 image_height 1 image_channel_order LUMINANCE image_channel_data_type FLOAT

[test]
name: the ends of UNORM_INT8 are exact
kernel_name: readf
global_size: 1 0 0
arg_out: 0 buffer float[4] 1.0 0.0 0.0 1.0
arg_in: 1 image uchar2 255 0 \
    image_type 2d image_width 1 image_height 1 image_channel_order RG image_channel_data_type UNORM_INT8

[test]
name: the ends of UNORM_INT16 are exact
kernel_name: readf
global_size: 1 0 0
arg_out: 0 buffer float[4] 1.0 0.0 0.0 1.0
arg_in: 1 image ushort2 65535 0 \
    image_type 2d image_width 1 image_height 1 image_channel_order RG image_channel_data_type UNORM_INT16

[test]
name: the ends of SNORM_INT8 are exact
kernel_name: readf
global_size: 1 0 0
arg_out: 0 buffer float[4] 1.0 -1.0 0.0 1.0
arg_in: 1 image char2 127 -127 \
    image_type 2d image_width 1 image_height 1 image_channel_order RG image_channel_data_type SNORM_INT8

[test]
name: the ends of SNORM_INT16 are exact
kernel_name: readf
global_size: 1 0 0
arg_out: 0 buffer float[4] 1.0 -1.0 0.0 1.0
arg_in: 1 image short2 32767 -32767 \
    image_type 2d image_width 1 image_height 1 image_channel_order RG image_channel_data_type SNORM_INT16
!*/

#define READ(suffix, T) \
    kernel void read##suffix(global T *out, read_only image2d_t image) { \
        out[get_global_id(0)] = read_image##suffix(image, (int2)(get_global_id(0), 0)); \
    }
READ(f, float4) READ(i, int4) READ(ui, uint4)
