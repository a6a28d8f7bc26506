// Every channel type and channel order, written with rounding and saturation.
/*!
[config]
name: image-write-formats
clc_version_min: 12
dimensions: 1

[test]
name: RGBA UNORM_INT8
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image uchar4 64 0 255 178 255 0 1 128 0 0 255 255 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type UNORM_INT8
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: RGBA UNORM_INT16
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image ushort4 16384 0 65535 45874 65535 0 131 32768 0 0 65535 65469 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type UNORM_INT16
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: RGBA SNORM_INT8
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image char4 32 -38 127 89 127 -128 0 64 -127 0 127 127 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type SNORM_INT8
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: RGBA SNORM_INT16
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image short4 8192 -9830 32767 22937 32767 -32768 66 16384 -32767 0 32767 32734 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type SNORM_INT16
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: RGBA HALF_FLOAT
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image ushort4 13312 46285 15360 14746 16384 49152 6169 14336 48128 0 31744 15358 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type HALF_FLOAT
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: RGBA FLOAT
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image float4 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type FLOAT
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: RGBA SIGNED_INT8
kernel_name: writei
global_size: 3 0 0
arg_out: 0 image char4 1 -2 127 -128 127 -128 127 -128 127 -128 0 7 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type SIGNED_INT8
arg_in: 1 buffer int[12] 1 -2 127 -128 300 -300 40000 -40000 2147483647 -2147483648 0 7

[test]
name: RGBA SIGNED_INT16
kernel_name: writei
global_size: 3 0 0
arg_out: 0 image short4 1 -2 127 -128 300 -300 32767 -32768 32767 -32768 0 7 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type SIGNED_INT16
arg_in: 1 buffer int[12] 1 -2 127 -128 300 -300 40000 -40000 2147483647 -2147483648 0 7

[test]
name: RGBA SIGNED_INT32
kernel_name: writei
global_size: 3 0 0
arg_out: 0 image int4 1 -2 127 -128 300 -300 40000 -40000 2147483647 -2147483648 0 7 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type SIGNED_INT32
arg_in: 1 buffer int[12] 1 -2 127 -128 300 -300 40000 -40000 2147483647 -2147483648 0 7

[test]
name: RGBA UNSIGNED_INT8
kernel_name: writeui
global_size: 3 0 0
arg_out: 0 image uchar4 1 2 255 128 255 0 255 255 255 255 9 7 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type \
    UNSIGNED_INT8
arg_in: 1 buffer uint[12] 1 2 255 128 300 0 70000 65535 4294967295 2147483648 9 7

[test]
name: RGBA UNSIGNED_INT16
kernel_name: writeui
global_size: 3 0 0
arg_out: 0 image ushort4 1 2 255 128 300 0 65535 65535 65535 65535 9 7 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type \
    UNSIGNED_INT16
arg_in: 1 buffer uint[12] 1 2 255 128 300 0 70000 65535 4294967295 2147483648 9 7

[test]
name: RGBA UNSIGNED_INT32
kernel_name: writeui
global_size: 3 0 0
arg_out: 0 image uint4 1 2 255 128 300 0 70000 65535 4294967295 2147483648 9 7 \
    image_type 2d image_width 3 image_height 1 image_channel_order RGBA image_channel_data_type \
    UNSIGNED_INT32
arg_in: 1 buffer uint[12] 1 2 255 128 300 0 70000 65535 4294967295 2147483648 9 7

[test]
name: R UNORM_INT8
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image uchar 64 255 0 \
    image_type 2d image_width 3 image_height 1 image_channel_order R image_channel_data_type UNORM_INT8
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: R SIGNED_INT16
kernel_name: writei
global_size: 3 0 0
arg_out: 0 image short 1 300 32767 \
    image_type 2d image_width 3 image_height 1 image_channel_order R image_channel_data_type SIGNED_INT16
arg_in: 1 buffer int[12] 1 -2 127 -128 300 -300 40000 -40000 2147483647 -2147483648 0 7

[test]
name: R HALF_FLOAT
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image ushort 13312 16384 48128 \
    image_type 2d image_width 3 image_height 1 image_channel_order R image_channel_data_type HALF_FLOAT
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: R UNSIGNED_INT32
kernel_name: writeui
global_size: 3 0 0
arg_out: 0 image uint 1 300 4294967295 \
    image_type 2d image_width 3 image_height 1 image_channel_order R image_channel_data_type UNSIGNED_INT32
arg_in: 1 buffer uint[12] 1 2 255 128 300 0 70000 65535 4294967295 2147483648 9 7

[test]
name: RG SNORM_INT8
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image char2 32 -38 127 -128 -127 0 \
    image_type 2d image_width 3 image_height 1 image_channel_order RG image_channel_data_type SNORM_INT8
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: RG UNORM_INT16
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image ushort2 16384 0 65535 0 0 0 \
    image_type 2d image_width 3 image_height 1 image_channel_order RG image_channel_data_type UNORM_INT16
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: RG FLOAT
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image float2 0.25 -0.3 2.0 -2.0 -1.0 0.0 \
    image_type 2d image_width 3 image_height 1 image_channel_order RG image_channel_data_type FLOAT
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: BGRA UNORM_INT8
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image uchar4 255 0 64 178 1 0 255 128 255 0 0 255 \
    image_type 2d image_width 3 image_height 1 image_channel_order BGRA image_channel_data_type UNORM_INT8
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: BGRA SIGNED_INT8
kernel_name: writei
global_size: 3 0 0
arg_out: 0 image char4 127 -2 1 -128 127 -128 127 -128 0 -128 127 7 \
    image_type 2d image_width 3 image_height 1 image_channel_order BGRA image_channel_data_type SIGNED_INT8
arg_in: 1 buffer int[12] 1 -2 127 -128 300 -300 40000 -40000 2147483647 -2147483648 0 7

[test]
name: ARGB UNORM_INT8
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image uchar4 178 64 0 255 128 255 0 1 255 0 0 255 \
    image_type 2d image_width 3 image_height 1 image_channel_order ARGB image_channel_data_type UNORM_INT8
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: A UNORM_INT8
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image uchar 178 128 255 \
    image_type 2d image_width 3 image_height 1 image_channel_order A image_channel_data_type UNORM_INT8
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: RA FLOAT
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image float2 0.25 0.7 2.0 0.5 -1.0 0.999 \
    image_type 2d image_width 3 image_height 1 image_channel_order RA image_channel_data_type FLOAT
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: INTENSITY UNORM_INT16
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image ushort 16384 65535 0 \
    image_type 2d image_width 3 image_height 1 image_channel_order INTENSITY image_channel_data_type \
    UNORM_INT16
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: LUMINANCE FLOAT
kernel_name: writef
global_size: 3 0 0
arg_out: 0 image float 0.25 2.0 -1.0 \
    image_type 2d image_width 3 image_height 1 image_channel_order LUMINANCE image_channel_data_type FLOAT
arg_in: 1 buffer float[12] 0.25 -0.3 1.0 0.7 2.0 -2.0 0.002 0.5 -1.0 0.0 70000.0 0.999

[test]
name: NaN is stored as zero
kernel_name: writef
global_size: 1 0 0
arg_out: 0 image char4 0 127 -128 0 \
    image_type 2d image_width 1 image_height 1 image_channel_order RGBA image_channel_data_type SNORM_INT8
arg_in: 1 buffer float[4] nan inf -inf 0.0
!*/

#define WRITE(suffix, T) \
    kernel void write##suffix(write_only image2d_t image, global const T *in) { \
        write_image##suffix(image, (int2)(get_global_id(0), 0), in[get_global_id(0)]); \
    }
WRITE(f, float4) WRITE(i, int4) WRITE(ui, uint4)
