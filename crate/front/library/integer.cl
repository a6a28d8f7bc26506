// Integer functions (OpenCL 1.2, 6.12.3). Signed overflow wraps in this compiler.

#builtin componentwise T=@integer U=unsigned(T)
U abs(T x) { return x < 0 ? -x : x; }

#builtin componentwise T=@integer U=unsigned(T)
U abs_diff(T x, T y) { return (U)__max(x, y) - (U)__min(x, y); }

#builtin componentwise broadcast=1 F=min,max T=@integer,@real
T $F(T x, T y) { return __$F(x, y); }

#builtin componentwise broadcast=1,2 T=@integer
T clamp(T x, T low, T high) { return __min(__max(x, low), high); }

#builtin componentwise T=@unsigned
T add_sat(T x, T y) { return x + __min(y, (T)~x); }

#builtin componentwise T=@unsigned
T sub_sat(T x, T y) { return x - __min(x, y); }

#builtin componentwise T=@signed MIN=min(T) MAX=max(T)
T add_sat(T x, T y) {
    T sum = x + y;
    return ((sum ^ x) & (sum ^ y)) >= 0 ? sum : x < 0 ? MIN : MAX;
}

#builtin componentwise T=@signed MIN=min(T) MAX=max(T)
T sub_sat(T x, T y) {
    T difference = x - y;
    return ((difference ^ x) & (x ^ y)) >= 0 ? difference : x < 0 ? MIN : MAX;
}

#builtin componentwise T=@integer
T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }

#builtin componentwise T=@integer
T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }

#builtin componentwise T=@integer
T clz(T x) { return __clz(x); }

#builtin componentwise not_in_webcl T=@integer
T popcount(T x) { return __popcount(x); }

#builtin componentwise not_in_webcl T=@integer
T ctz(T x) { return __popcount((T)(~x & (x - 1))); }

#builtin componentwise T=@integer U=unsigned(T) BITS=bits(T)
T rotate(T x, T count) { return (U)x << ((uint)count & (BITS - 1)) | (U)x >> (-(uint)count & (BITS - 1)); }

#builtin componentwise T=char,uchar,short,ushort,int,uint U=unsigned(T) W=wider(T) BITS=bits(T)
W upsample(T high, U low) { return (W)high << BITS | low; }

#builtin componentwise T=int,uint
T mul24(T x, T y) { return x * y; }

#builtin componentwise T=int,uint
T mad24(T x, T y, T z) { return x * y + z; }

#builtin componentwise T=char,uchar,short,ushort W=wider(T) BITS=bits(T)
T mul_hi(T x, T y) { return (W)x * y >> BITS; }

#builtin componentwise
uint mul_hi(uint x, uint y) { return __umul_hi(x, y); }

// This is long multiplication in base 2^32. No partial sum overflows.
#builtin componentwise
ulong mul_hi(ulong x, ulong y) {
    uint x0 = x, x1 = x >> 32, y0 = y, y1 = y >> 32;
    ulong first = (ulong)x1 * y0 + __umul_hi(x0, y0);
    ulong second = (ulong)x0 * y1 + (uint)first;
    return (ulong)x1 * y1 + (first >> 32) + (second >> 32);
}

// Read as unsigned, a negative factor is 2^BITS too large, which adds the other to the high half.
#builtin componentwise T=int,long U=unsigned(T) BITS=bits(T)
T mul_hi(T x, T y) { return mul_hi((U)x, (U)y) - (x >> (BITS - 1) & y) - (y >> (BITS - 1) & x); }

#builtin componentwise T=@integer
T mad_hi(T x, T y, T z) { return mul_hi(x, y) + z; }

#builtin componentwise T=char,uchar,short,ushort,int,uint W=wider(T)
T mad_sat(T x, T y, T z) { return convert_$T_sat((W)((W)x * y + z)); }

#builtin componentwise
ulong mad_sat(ulong x, ulong y, ulong z) { return mul_hi(x, y) != 0 ? ULONG_MAX : add_sat(x * y, z); }

// The 128-bit result fits if its high half only repeats the sign of the low one.
#builtin componentwise
long mad_sat(long x, long y, long z) {
    long low = x * y + z;
    long high = mul_hi(x, y) + (z >> 63) + ((ulong)low < (ulong)z);
    return high == low >> 63 ? low : high < 0 ? LONG_MIN : LONG_MAX;
}

// These are clang's names, with C's types.
#builtin F=clz,ctz,popcount
int __builtin_$F(uint x) { return $F(x); }

#builtin
int __builtin_abs(int x) { return abs(x); }
