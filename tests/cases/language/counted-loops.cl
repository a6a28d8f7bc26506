/*!
[config]
name: counted-loops
clc_version_min: 11

[test]
name: run
kernel_name: test
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_out: 0 buffer uint[12] \
    1773379906 2629525276 2979269245 23953056 772679 66578681 \
    2063939116 1 1 2147511519 1954441597 3877154976
arg_in: 1 int 7
!*/

// Loops that stay loops visit each value once: upwards, downwards, in strides, and round the end of their type.
#define HASH(head) sum = 1; _Pragma("nounroll") for (head) sum = sum * 31 + i; *out++ = sum;
kernel void test(global uint *out, int n)
{
    uint sum;
    HASH(int i = 0; i < n; i++)
    HASH(int i = n; i > -3; i--)
    HASH(int i = n; i >= 0; i--)
    HASH(int i = -5; i <= 7; i += 3)
    HASH(int i = -5; i < 7; i += 3)
    HASH(uint i = 40; i > 9; i -= 7)
    HASH(int i = 40; i >= 5; i -= 7)
    HASH(int i = n; i < 3; i++)
    HASH(int i = 9; i < 8; i += 4)
    HASH(uint i = 0x7ffffffe; i < 0x80000003; i += 2)
    HASH(uint i = 0x7ffffffe + n; i > 0x7ffffffd; i--)
    HASH(uint i = 1; i < 0xf0000000; i += 0x70000000)
}
