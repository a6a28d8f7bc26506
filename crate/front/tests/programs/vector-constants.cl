// Vector operations on constants. Each value follows from OpenCL 1.2, 6.1.7, 6.2 and 6.3.
#define HOLDS(test) _Static_assert(test, #test)
#define V ((int8)(10, (int2)(11, 12), 13, (int4)(14, 15, 16, 17)))

HOLDS(V.s0 == 10 && V.S7 == 17 && V.w == 13 && V[5] == 15 && V.s7531.y == 15);
HOLDS(V.hi.lo.y == 15 && V.even.z == 14 && V.odd.hi.x == 15 && V.xyz.hi.x == 12 && V.xxyy.b == 11);
HOLDS((V > 12).s2 == 0 && (V > 12).s3 == -1 && (!V).x == 0 && (V || 0).x == -1 && (-V).y == -11);
HOLDS(((uchar2)(200) + (uchar2)(100)).x == 44 && ((uchar2)(1) << 9).x == 2 && (1 << 33) == 2);
HOLDS(((int2)(1, -1) ? 5 : 6).x == 6 && ((int2)(1, -1) ? 5 : 6).y == 5);
HOLDS(((int2)true).x == -1 && ((float2)true).x == 1.0f && ((int2)2.9f).y == 2);
HOLDS(as_uint(1.0f) == 0x3f800000 && as_float(0xc0000000) == -2.0f);
HOLDS(as_uchar4(0x04030201).x == 1 && as_uchar4(0x04030201).w == 4 && as_char3(-1).z == -1);
HOLDS(as_long((short4)(1, 2, 3, -1)) == (long)0xffff000300020001 && as_int2(0x500000006L).y == 5);
HOLDS(as_ushort8((uint3)(0x20001, 0x40003, 0x60005)).s5 == 6 && as_int3(V.lo).z == 12);
HOLDS(as_ulong2(as_uchar16((ulong2)(7, 0x0102030405060708))).y == 0x0102030405060708);
HOLDS(vec_step(float3) == 4 && vec_step(V) == 8 && vec_step(char) == 1);
