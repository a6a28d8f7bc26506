// Bit fields that are empty, whole or at either end, and reversed bits.
/*!
[config]
name: ../builtins/bit-fields
global_size: 6 0 0

[test]
name: char
kernel_name: of_char
arg_in: 0 buffer char[6] 18 -46 -119 24 93 -107
arg_in: 1 buffer uint2[6] 0 8 8 0 0 0 7 1 3 3 1 7
arg_out: 2 buffer char4[6] -91 18 18 72 -46 0 0 75 -119 0 0 -111 -104 0 0 24 109 3 3 -70 75 -54 74 -87

[test]
name: short
kernel_name: of_short
arg_in: 0 buffer short[6] 3801 -5918 -32281 14070 2457 5632
arg_in: 1 buffer uint2[6] 0 16 16 0 0 0 15 1 3 11 1 15
arg_out: 2 buffer short4[6] -91 3801 3801 -25744 -5918 0 0 18199 -32281 0 0 -6271 -18698 0 0 28524 15657 307 \
    307 -26224 -182 2816 2816 104

[test]
name: int
kernel_name: of_int
arg_in: 0 buffer int[6] 1862494042 1796035739 300026767 1033639716 389609433 -1928237362
arg_in: 1 buffer uint2[6] 0 32 32 0 0 0 31 1 3 27 1 31
arg_out: 2 buffer int4[6] -91 1862494042 1862494042 1525072118 1796035739 0 0 -651513642 300026767 0 0 \
    -238008440 -1113843932 0 0 619198908 1073741097 48701179 48701179 -1678828312 -182 -964118681 1183364967 \
    1937148081

[test]
name: long
kernel_name: of_long
arg_in: 0 buffer long[6] 1090396360377453094 -8015964440435583825 -969381827641770973 -6813749182153215911 \
    -7692349435906394443 1141153371300629929
arg_in: 1 buffer uint2[6] 0 64 64 0 0 0 63 1 3 59 1 63
arg_out: 2 buffer long4[6] -91 1090396360377453094 1090396360377453094 7229039597256934640 \
    -8015964440435583825 0 0 -781033910295756023 -969381827641770973 0 0 -4305848094307110577 -6813749182153215911 \
    -1 1 -7346386270487245179 -4611686018427388627 191377825118547670 191377825118547670 -5949544255439307607 -181 \
    570576685650314964 570576685650314964 -7660419214803702800
!*/

#define KERNEL(T) \
    kernel void of_##T(global T *in, global uint2 *fields, global T##4 *out) { \
        T x = in[get_global_id(0)]; \
        uint2 field = fields[get_global_id(0)]; \
        out[get_global_id(0)] = (T##4)(bitfield_insert(x, (T)-91, field.x, field.y), \
                                       bitfield_extract_signed((T##2)x, field.x, field.y).y, \
                                       bitfield_extract_unsigned(x, field.x, field.y), bit_reverse(x)); \
    }
KERNEL(char)
KERNEL(short)
KERNEL(int)
KERNEL(long)
