// Literals, conversions and constant expressions. Each value follows from C99, with a 32-bit `size_t`.
#define IS(value, type) _Static_assert(_Generic((value), type: 1, default: 0), #value)
#define HOLDS(test) _Static_assert(test, #test)

IS(1, int); IS(2147483648, long); IS(0x80000000, uint); IS(0x100000000, long); IS(1u, uint);
IS(0xffffffffffffffff, ulong); IS(1L, long); IS(1UL, ulong); IS(4294967296u, ulong); IS('a', int);
IS(1.f, float); IS(0x1p3f, float); IS(sizeof(int), uint);
IS((char)1 + (uchar)1, int); IS(1 + 1u, uint); IS(1u + 1L, long); IS(1UL + 1.0f, float);
IS(-(ushort)1, int); IS((char)1 << 1L, int); IS(1.0f < 2.0f, int); IS(!1.0f, int); IS(1 ? 1 : 1u, uint);
IS((uchar4)(1) + (uchar4)(1), uchar4); IS((float2)(1) < 1.0f, int2); IS(!(ulong3)(1), long3);
IS((short8)(1) && (short8)(1), short8); IS((int4)(1) ? 1.0f : 2.0f, float4); IS((char2)(1) << 1, char2);

HOLDS(010 == 8 && 0x1F == 31 && 0b101 == 5 && 0XaBu == 171);
HOLDS('\377' == -1 && '\x41' == 'A' && '\n' == 10 && '\0' == 0 && '\'' == 39 && '\\' == 92);
HOLDS(sizeof "a\tb" "\101\x42" == 6 && sizeof("\u00e9") == 3);
HOLDS(0x1.8p1f == 3.0f && 0x.1p4f == 1.0f && 0x1p-149f > 0.0f && 0x1.fffffep127f == FLT_MAX);
HOLDS(0x1.000001p0f == 1.0f && 0x1.00000100000000000001p0f == 1.0f + FLT_EPSILON);
HOLDS(1.0000000596046447753906251f == 1.0f + FLT_EPSILON && 1e2f == 100 && .5f == 5e-1f);
HOLDS(-7 / 2 == -3 && -7 % 2 == -1 && -7 >> 1 == -4 && 0xfffffff9u >> 1 == 0x7ffffffc);
HOLDS((-1 < 1u) == 0 && -1L < 1u && (char)200 == -56 && (uchar)-1 == 255 && (bool)0.5f == 1);
HOLDS((int)-2.9f == -2 && (float)16777217 == 16777216.0f && (ulong)-1 == ULONG_MAX && ~0u == UINT_MAX);
HOLDS((2 > 1) + (2 >= 2) + (1 != 1) == 2 && (0 && 1 / 1) == 0 && (0 ? 1 : 0 ? 2 : 3) == 3 && (4 ?: 5) == 4);
HOLDS(1 + 2 * 3 << 1 == 14 && (1 | 2 ^ 3 & 4) == 3 && 10 - 3 - 2 == 5 && true + true == 2);
HOLDS(INFINITY > FLT_MAX && NAN != NAN && !(NAN < 0.0f) && !(NAN >= 0.0f));

enum Small { ZERO, FIVE = 5, SIX, BACK = FIVE - 7, };
enum Wide { BIG = 0x80000000 };
enum __attribute__((packed)) Byte { LAST = 255 };
HOLDS(SIX == 6 && BACK == -2 && (enum Small)-1 < 0 && (enum Wide)-1 > 0 && sizeof(enum Byte) == 1);

constant int rows = 3, columns = 4;
constant float grid[rows * columns] = {0};
constant struct { char tag; short2 at[2]; } shapes[] = {{1, {(short2)(2, -3)}}, [0].at[1] = 4, [1].tag = 5};
constant char word[] = "abc";
HOLDS(sizeof grid == 48 && shapes[0].at[0].y == -3 && shapes[0].at[1].y == 4 && shapes[1].tag == 5);
constant int runs[2][4] = {[0 ... 1] = {[0 ... 2] = 7}, [1] = {[1] = 8}};
HOLDS(runs[0][2] == 7 && runs[0][3] == 0 && runs[1][0] == 0 && runs[1][1] == 8 && word[2] == 'c');

kernel void folded(global int *out)
{
    const int n = rows + 1;
    int sized[n];
    switch (out[0]) {
    case n: out[1] = sizeof sized;
    }
}
