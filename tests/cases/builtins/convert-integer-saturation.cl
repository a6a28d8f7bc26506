// Saturation between every two integer types.
/*!
[config]
name: convert-integer-saturation
clc_version_min: 12
dimensions: 1

[test]
name: char
kernel_name: from_char
global_size: 3 0 0
arg_out: 0 buffer long[24] -128 0 -128 0 -128 0 -128 0 100 100 100 100 100 100 100 100 127 127 127 127 \
    127 127 127 127
arg_in: 1 buffer char[3] -128 100 127

[test]
name: uchar
kernel_name: from_uchar
global_size: 3 0 0
arg_out: 0 buffer long[24] 0 0 0 0 0 0 0 0 100 100 100 100 100 100 100 100 127 255 255 255 255 255 255 \
    255
arg_in: 1 buffer uchar[3] 0 100 255

[test]
name: short
kernel_name: from_short
global_size: 4 0 0
arg_out: 0 buffer long[32] -128 0 -32768 0 -32768 0 -32768 0 -128 0 -200 0 -200 0 -200 0 100 100 100 100 \
    100 100 100 100 127 255 32767 32767 32767 32767 32767 32767
arg_in: 1 buffer short[4] -32768 -200 100 32767

[test]
name: ushort
kernel_name: from_ushort
global_size: 4 0 0
arg_out: 0 buffer long[32] 0 0 0 0 0 0 0 0 100 100 100 100 100 100 100 100 127 255 32767 40000 40000 \
    40000 40000 40000 127 255 32767 65535 65535 65535 65535 65535
arg_in: 1 buffer ushort[4] 0 100 40000 65535

[test]
name: int
kernel_name: from_int
global_size: 5 0 0
arg_out: 0 buffer long[40] -128 0 -32768 0 -2147483648 0 -2147483648 0 -128 0 -200 0 -200 0 -200 0 100 \
    100 100 100 100 100 100 100 127 255 32767 40000 40000 40000 40000 40000 127 255 32767 65535 2147483647 \
    2147483647 2147483647 2147483647
arg_in: 1 buffer int[5] -2147483648 -200 100 40000 2147483647

[test]
name: uint
kernel_name: from_uint
global_size: 4 0 0
arg_out: 0 buffer long[32] 0 0 0 0 0 0 0 0 100 100 100 100 100 100 100 100 127 255 32767 40000 40000 \
    40000 40000 40000 127 255 32767 65535 2147483647 4294967295 4294967295 4294967295
arg_in: 1 buffer uint[4] 0 100 40000 4294967295

[test]
name: long
kernel_name: from_long
global_size: 6 0 0
arg_out: 0 buffer long[48] -128 0 -32768 0 -2147483648 0 -9223372036854775808 0 -128 0 -200 0 -200 0 \
    -200 0 100 100 100 100 100 100 100 100 127 255 32767 40000 40000 40000 40000 40000 127 255 32767 65535 \
    2147483647 4294967295 4294967301 4294967301 127 255 32767 65535 2147483647 4294967295 \
    9223372036854775807 9223372036854775807
arg_in: 1 buffer long[6] -9223372036854775808 -200 100 40000 4294967301 9223372036854775807

[test]
name: ulong
kernel_name: from_ulong
global_size: 5 0 0
arg_out: 0 buffer long[40] 0 0 0 0 0 0 0 0 100 100 100 100 100 100 100 100 127 255 32767 40000 40000 \
    40000 40000 40000 127 255 32767 65535 2147483647 4294967295 4294967301 4294967301 127 255 32767 65535 \
    2147483647 4294967295 9223372036854775807 -1
arg_in: 1 buffer ulong[5] 0 100 40000 4294967301 18446744073709551615
!*/

#define SATURATE(T) \
    kernel void from_##T(global long8 *out, global const T *in) { \
        T x = in[get_global_id(0)]; \
        out[get_global_id(0)] = (long8)(convert_char_sat(x), convert_uchar_sat(x), convert_short_sat(x), \
            convert_ushort_sat(x), convert_int_sat(x), convert_uint_sat(x), convert_long_sat(x), \
            convert_ulong_sat(x)); \
    }
SATURATE(char) SATURATE(uchar) SATURATE(short) SATURATE(ushort)
SATURATE(int) SATURATE(uint) SATURATE(long) SATURATE(ulong)
