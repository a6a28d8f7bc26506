// IEEE 754 doubles in integer arithmetic, rounded to nearest, with subnormals. Every NaN result is one
// quiet NaN. Nothing here computes with a double. `usual.cl` has quicker ways for the usual operands.
//
// A significand on its way to being rounded has spare bits below it, of which the last is "sticky": it
// is set if anything was lost below. Exponents are biased.

// Names the routines that `crate/passes/src/lower/emulation` may call, so that they are compiled.
#builtin
void __double_routines(double x) {
    __usual_add(x, x), __usual_multiply(x, x), __usual_scale(x, x), __usual_divide(x, x), __usual_sqrt(x);
    __soft_add(x, x), __soft_multiply(x, x), __soft_fma(x, x, x), __soft_divide(x, x), __soft_sqrt(x);
    __soft_equal(x, x), __soft_less(x, x), __soft_less_equal(x, x);
    __soft_floor(x), __soft_ceil(x), __soft_trunc(x), __soft_rint(x);
    __soft_from_int(0), __soft_from_uint(0), __soft_from_long(0), __soft_from_ulong(0), __soft_from_float(0);
    __soft_to_int(x), __soft_to_uint(x), __soft_to_long(x), __soft_to_ulong(x), __soft_to_float(x);
    __soft_to_half(x), __refined_divide(x, x), __refined_sqrt(x), __refined_rsqrt(x);
}

// The word with the sign and the exponent.
#builtin
uint __top(double x) { return as_ulong(x) >> 32; }

#builtin
uint __field(double x) { return __top(x) >> 20 & 0x7ffu; }

#builtin
ulong __sticky_shift(ulong bits, uint count) {
    count = __min(count, 63u);
    ulong kept = bits >> count;
    return kept | (kept << count != bits);
}

// Rounds a significand whose leading bit is at place 62, or lower if the exponent is 1. That bit, and
// any carry from rounding, add to the exponent field. Only the top bit of `sign` counts.
#builtin
double __pack(uint sign, int exponent, ulong bits) {
    ulong rounded = (bits + (0x1ffu + ((uint)bits >> 10 & 1u))) >> 10;
    uint high = (uint)(rounded >> 32) + ((uint)(exponent - 1) << 20);
    uint low = high < 0x7ff00000u ? (uint)rounded : 0u;
    return as_double(upsample(__min(high, 0x7ff00000u) | (sign & 0x80000000u), low));
}

// The same for any exponent.
#builtin
double __pack_any(uint sign, int exponent, ulong bits) {
    if (exponent < 1) bits = __sticky_shift(bits, 1 - exponent);
    return __pack(sign, __max(exponent, 1), bits);
}

#builtin
bool __is_normal(double x) { return __field(x) - 1u < 0x7feu; }

// The significand in the result of __normal_bits, or in the bits of a normal number.
#builtin
ulong __digits(long bits) { return (bits & 0xffffffffffffful) | 0x10000000000000ul; }

#builtin
double __soft_add(double x, double y) {
    bool swap = __magnitude(x) < __magnitude(y), opposite = (int)(__top(x) ^ __top(y)) < 0;
    double large = swap ? y : x, small = swap ? x : y;
    if (__field(large) == 0x7ffu) return isnan(large) | (opposite & isinf(small)) ? NAN : large;
    uint exponent = __max(__field(large), 1u), lesser = __max(__field(small), 1u);
    ulong first = (__magnitude(large) - ((ulong)(exponent - 1u) << 52)) << 9;
    ulong second = (__magnitude(small) - ((ulong)(lesser - 1u) << 52)) << 9;
    second = __sticky_shift(second, exponent - lesser);
    ulong sum = opposite ? first - second : first + second;
    if (sum == 0u) return opposite ? 0.0 : large;
    uint shift = __min((uint)__clz(sum) - 1u, exponent);
    return __pack(__top(large), exponent + 1u - shift, sum << shift);
}

// x y where either is zero, infinite or a NaN.
#builtin
double __limit_product(double x, double y) {
    ulong least = __min(__magnitude(x), __magnitude(y)), most = __max(__magnitude(x), __magnitude(y));
    ulong infinity = as_ulong((double)INFINITY);
    bool is_nan = most > infinity | (least == 0u & most == infinity);
    ulong size = is_nan ? as_ulong((double)NAN) : least == 0u ? 0u : infinity;
    return __flip(as_double(size), is_nan ? 0u : as_ulong(x) ^ as_ulong(y));
}

#builtin
double __soft_multiply(double x, double y) {
    long a = __magnitude(x), b = __magnitude(y);
    if (!(__is_normal(x) & __is_normal(y))) {
        if (!(__is_ordinary(x) & __is_ordinary(y))) return __limit_product(x, y);
        a = __normal_bits(x);
        b = __normal_bits(y);
    }
    ulong left = __digits(a) << 10, right = __digits(b) << 11;
    ulong product = mul_hi(left, right) | (left * right != 0u);
    int carry = product >> 62;
    int exponent = (int)(a >> 52) + (int)(b >> 52) - 1023 + carry;
    return __pack_any(__top(x) ^ __top(y), exponent, carry ? product : product << 1);
}

// Both terms are put with their leading bit at place 124 or 125 of two ulongs. Their lowest bits are
// then zero, so a sum that cancels far is exact.
#builtin
double __soft_fma(double x, double y, double z) {
    long a = __magnitude(x), b = __magnitude(y), c = __magnitude(z);
    if (!(__is_normal(x) & __is_normal(y) & __is_normal(z))) {
        if (!(__is_ordinary(x) & __is_ordinary(y))) {
            double product = __limit_product(x, y);
            if (__is_zero(product)) return __is_zero(z) ? as_double(as_ulong(product) & as_ulong(z)) : z;
            return isnan(z) | (as_ulong(product) ^ as_ulong(z)) == 1ul << 63 ? NAN : product;
        }
        if (!isfinite(z)) return z;
        a = __normal_bits(x);
        b = __normal_bits(y);
        c = __normal_bits(z);
    }
    ulong left = __digits(a) << 9, right = __digits(b) << 11;
    ulong product = mul_hi(left, right), product_low = left * right;
    ulong addend = __is_zero(z) ? 0u : __digits(c) << 8;
    int exponent = (int)(a >> 52) + (int)(b >> 52) - 1023;
    int gap = __is_zero(z) ? 0 : exponent - (int)(c >> 52);

    ulong high = gap < 0 ? product : addend, low = gap < 0 ? product_low : 0u;
    uint count = abs(gap);
    if (count >= 64u) {
        low = high | (low != 0u);
        high = 0u;
        count = __min(count - 64u, 63u);
    }
    low = __sticky_shift(low, count) | high << 1 << (63u - count);
    high >>= count;

    uint product_sign = __top(x) ^ __top(y), sign = gap < 0 ? __top(z) : product_sign;
    ulong other = gap < 0 ? addend : product, other_low = gap < 0 ? 0u : product_low;
    if ((int)(product_sign ^ __top(z)) < 0) {
        high = ~high + (low == 0u);
        low = -low;
    }
    low += other_low;
    high += other + (low < other_low);
    exponent -= __min(gap, 0);
    if ((long)high <= 0) {
        if (high != 0u) {
            high = ~high + (low == 0u);
            low = -low;
            sign = ~sign;
        }
        if (high == 0u) {
            if (low == 0u) return 0.0;
            high = low >> 2;
            low = 0u;
            exponent -= 62;
        }
    }
    uint shift = (uint)__clz(high) - 1u;
    return __pack_any(sign, exponent + 2 - shift, __shifted_word(high, low, shift) | (low << shift != 0u));
}

// Long division in three digits of 18 bits. Each comes from floats, and is up to two too small; the
// remainder is exact, and the next digit makes up for it.
#builtin
double __soft_divide(double x, double y) {
    long a = __magnitude(x), b = __magnitude(y);
    if (!(__is_normal(x) & __is_normal(y))) {
        if (!(__is_ordinary(x) & __is_ordinary(y))) {
            double inverse = __is_zero(y) ? INFINITY : isinf(y) ? 0.0 : as_double(b);
            return __limit_product(x, __flip(inverse, as_ulong(y)));
        }
        a = __normal_bits(x);
        b = __normal_bits(y);
    }
    ulong rest = __digits(a), divisor = __digits(b), quotient = 0u;
    int below = rest < divisor;
    rest = below ? rest << 1 : rest;
    float inverse = 0x1p18f / (float)(uint)(divisor >> 23);
    for (int i = 0; i < 3; i++) {
        uint digit = (uint)__max(__mad((float)(uint)(rest >> 23), inverse, -0.5f), 0.0f);
        rest = (rest << 18) - divisor * digit;
        quotient = (quotient << 18) + digit;
    }
    quotient = (quotient + (rest >= divisor)) << 8 | (rest != 0u & rest != divisor);
    return __pack_any(__top(x) ^ __top(y), (int)(a >> 52) - (int)(b >> 52) + 1023 - below, quotient);
}

// The root of a number from 2^52 to 2^54 gains 18 bits with each step of Newton's method, whose slope
// is a float and whose remainder is exact. The last is less than 1 out.
#builtin
double __soft_sqrt(double x) {
    long bits = as_long(x);
    if ((__top(x) >> 20) - 1u >= 0x7feu) {
        if (__is_negative_or_nan(x)) return NAN;
        if (!__is_ordinary(x)) return x;
        bits = __normal_bits(x);
    }
    int exponent = bits >> 52;
    ulong square = exponent & 1 ? __digits(bits) : __digits(bits) << 1;
    float rough = (float)(uint)(square >> 24), slope = __rsqrt(rough);
    uint first = (uint)__rint(rough * slope * 16.0f);
    int rest = (long)(square - ((ulong)first * first << 16)) >> 8;
    ulong root = ((ulong)first << 18) + (int)__rint((float)rest * slope * 32.0f);
    rest = (long)((square << 20) - root * root) >> 10;
    root = (root << 18) + (int)__rint((float)rest * slope * 32.0f);
    long last = (square << 56) - root * root;
    return __pack(0u, (exponent + 1023) >> 1, (root - (last < 0)) << 8 | (last != 0));
}

// With a sign and a magnitude turned into two's complement, numbers order as integers do.
#builtin
long __rank(double x) { return (int)__top(x) < 0 ? -__magnitude(x) : __magnitude(x); }

#builtin F:IS=equal:==,less:<,less_equal:<=
bool __soft_$F(double x, double y) { return (__rank(x) IS __rank(y)) & isordered(x, y); }

#builtin F:NEAREST:AWAY=rint:1:0,trunc:0:0,ceil:0:!negative,floor:0:negative
double __soft_$F(double x) {
    bool negative = (int)__top(x) < 0;
    uint places = 1075u - __field(x);
    if ((int)places <= 0) return x;
    if (places > 52u) {
        bool up = NEAREST ? __magnitude(x) > as_ulong(0.5) : AWAY & !__is_zero(x);
        return __flip(up ? 1.0 : 0.0, as_ulong(x));
    }
    ulong dropped = (1ul << places) - 1u;
    ulong bias = NEAREST ? (dropped >> 1) + (as_ulong(x) >> places & 1u) : AWAY ? dropped : 0u;
    return as_double((as_ulong(x) + bias) & ~dropped);
}

#builtin T=int,uint
double __soft_from_$T(T x) {
    uint size = abs(x), zeros = __clz(size);
    ulong bits = ((ulong)(size << zeros) << 21) + ((ulong)(1053u - zeros) << 52);
    return as_double(x == 0 ? 0u : bits | (ulong)(x < 0) << 63);
}

#builtin T=long,ulong
double __soft_from_$T(T x) {
    ulong size = abs(x);
    uint zeros = __clz(size);
    return x == 0 ? 0.0 : __pack(x < 0 ? ~0u : 0u, 1086 - zeros, __sticky_shift(size << zeros, 1u));
}

// Out of range it gives the nearest value that there is.
#builtin T:DIGITS=int:31,uint:32,long:63,ulong:64 U=unsigned(T) BITS=bits(T) MIN=min(T) MAX=max(T)
T __soft_to_$T(double x) {
    int exponent = __field(x) - 1023;
    bool negative = (int)__top(x) < 0;
    U size = (U)(__digits(as_long(x)) << 11 >> (64 - BITS)) >> (BITS - 1 - exponent);
    T inside = negative ? (MIN == 0 ? 0 : -size) : size;
    return exponent < 0 ? 0 : exponent < DIGITS ? inside : negative ? (T)MIN : (T)MAX;
}

#builtin
double __soft_from_float(float x) {
    int bits = __magnitude(x), bias = 896;
    if (!isnormal(x)) {
        bias = __is_zero(x) ? 0 : isfinite(x) ? 896 : 1792;
        bits = __is_ordinary(x) ? __normal_bits(x) : bits;
    }
    uint high = ((bits >> 3) + (bias << 20)) | (as_uint(x) & 0x80000000u);
    return as_double(upsample(high, (uint)bits << 29));
}

#builtin
float __soft_to_float(double x) {
    uint low = as_ulong(x), bits = ((uint)(as_ulong(x) >> 29) ^ 0x40000000u) & 0x7fffffffu;
    bits += ((low << 3) | (bits & 1u)) > 0x80000000u;
    if (__field(x) - 897u >= 254u) {
        uint digits = __sticky_shift(__digits(as_long(x)), 21u);
        bits = as_uint(isnan(x) ? NAN : __compose(digits, (int)__field(x) - 1023));
    }
    return as_float(bits | (__top(x) & 0x80000000u));
}

#builtin
half __soft_to_half(double x) { return as_half(__to_half(x)); }
