// Functions with one right answer: signs, rounding, and a float's parts. Those that work on the bits
// keep subnormals on every device.

#builtin lanewise
float fabs(float x) { return __fabs(x); }

#builtin lanewise
float copysign(float x, float y) { return as_float(__magnitude(x) | (as_uint(y) & 0x80000000u)); }

#builtin lanewise
float floor(float x) { return __floor(x); }

#builtin lanewise
float ceil(float x) { return __ceil(x); }

#builtin lanewise
float trunc(float x) { return __trunc(x); }

#builtin lanewise
float rint(float x) { return __rint(x); }

// Adding a full half would carry the float just below 0.5 up to 1.
#builtin lanewise
float round(float x) { return __trunc(__pin(x) + copysign(0x1.fffffep-2f, x)); }

#builtin lanewise broadcast=1
float fmin(float x, float y) {
    if (__fast_math()) return __min(x, y);
    float least = __min(x, y);
    least = isnan(x) ? y : least;
    return isnan(y) ? x : least;
}

#builtin lanewise broadcast=1
float fmax(float x, float y) {
    if (__fast_math()) return __max(x, y);
    float most = __max(x, y);
    most = isnan(x) ? y : most;
    return isnan(y) ? x : most;
}

#builtin lanewise
float minmag(float x, float y) {
    if (__magnitude(x) == __magnitude(y)) return as_int(x) < 0 ? x : y;
    return __magnitude(x) < __magnitude(y) ? x : y;
}

#builtin lanewise
float maxmag(float x, float y) {
    if (__magnitude(x) == __magnitude(y)) return as_int(x) < 0 ? y : x;
    return isnan(y) || (__magnitude(x) > __magnitude(y) && !isnan(x)) ? x : y;
}

#builtin lanewise
float fdim(float x, float y) {
    if (isnan(x) || isnan(y)) return NAN;
    return x > y ? __pin(x) - __pin(y) : 0.0f;
}

#builtin lanewise S=private,local,global
float fract(float x, S float *whole) {
    float below = __floor(x);
    *whole = below;
    float part = __min(__pin(x) - below, 0x1.fffffep-1f);
    if (__fast_math() || __is_ordinary(x)) return part;
    return isnan(x) ? x : copysign(0.0f, x);
}

#builtin lanewise S=private,local,global
float modf(float x, S float *whole) {
    float inner = __trunc(x);
    *whole = inner;
    return copysign(isinf(x) ? 0.0f : __pin(x) - inner, x);
}

#builtin lanewise S=private,local,global
float frexp(float x, S int *exponent) {
    bool ordinary = __is_ordinary(x);
    *exponent = ordinary ? __exponent(x) + 1 : 0;
    return ordinary ? copysign(0.5f * __mantissa(x), x) : x;
}

#builtin lanewise broadcast=1
float ldexp(float x, int n) {
    uint field = __magnitude(x) >> 23;
    if (field - 1u < 254u && field + (uint)n - 1u < 254u) return as_float(as_uint(x) + ((uint)n << 23));
    return __ldexp_rare(x, n);
}

#builtin
float __ldexp_rare(float x, int n) {
    if (!__is_ordinary(x)) return x;
    return copysign(__compose(__significand(x) << 8, __exponent(x) + __min(__max(n, -300), 300)), x);
}

#builtin lanewise
int ilogb(float x) {
    if (__is_ordinary(x)) return __exponent(x);
    return __is_zero(x) ? FP_ILOGB0 : isnan(x) ? FP_ILOGBNAN : INT_MAX;
}

#builtin lanewise
float logb(float x) {
    if (__is_ordinary(x)) return (float)__exponent(x);
    return __is_zero(x) ? -INFINITY : as_float(__magnitude(x));
}

#builtin lanewise
float nan(uint code) { return as_float(0x7fc00000u | (code & 0x3fffffu)); }

#builtin lanewise
float nextafter(float x, float y) {
    if (isnan(x) || isnan(y)) return NAN;
    if (as_uint(x) == as_uint(y) || (__is_zero(x) && __is_zero(y))) return y;
    if (__is_zero(x)) return as_float((as_uint(y) & 0x80000000u) | 1u);
    bool outwards = (as_int(x) ^ as_int(y)) >= 0 && __magnitude(y) > __magnitude(x);
    return as_float(outwards ? as_uint(x) + 1u : as_uint(x) - 1u);
}

#builtin lanewise
float mad(float a, float b, float c) { return __mad(a, b, c); }

#builtin lanewise
float fma(float a, float b, float c) {
    if (__fused_mad() || __fast_math()) return __mad(a, b, c);
    return __unfused_fma(a, b, c);
}

// Adds the rounding errors of the product and of the sum back in. Their own sum is rounded too, but
// that matters only if it then looks like a tie, which takes a significand of very few bits.
#builtin
float __unfused_fma(float a, float b, float c) {
    a = __pin(a);
    b = __pin(b);
    c = __pin(c);
    float product = __pin(a * b), product_error = __residual(a, b, -product);
    bool first = __magnitude(product) > __magnitude(c);
    float2 sum = __wide_sum(first ? product : c, first ? c : product);
    float error = __pin(sum.y + product_error);

    uint least = __min(__min(__magnitude(a), __magnitude(b)), __magnitude(product));
    bool moderate = least >= as_uint(0x1p-60f) && __is_below(product, 0x1p120f) && __is_below(c, 0x1p120f);
    bool doubtful = (as_uint(error) & 0xfffffu) == 0u && !__is_zero(sum.y) && !__is_zero(product_error);
    if (moderate && !doubtful) return sum.x + error;
    return __integer_fma(a, b, c);
}

// Both terms are put with their leading bit at place 60 or 61 of a ulong. Bits that the smaller loses
// in alignment are remembered in its last place, which is all that rounding needs of them.
#builtin
float __integer_fma(float a, float b, float c) {
    if (!__is_ordinary(a) || !__is_ordinary(b)) return __pin(__pin(a) * __pin(b)) + __pin(c);
    if (!isfinite(c)) return c;
    uint left = __significand(a) << 7, right = __significand(b) << 7;
    ulong product = ((ulong)__umul_hi(left, right) << 32) | (ulong)(left * right);
    ulong addend = __is_zero(c) ? 0ul : (ulong)(__significand(c) << 5) << 32;
    int product_exponent = __exponent(a) + __exponent(b);
    int gap = __is_zero(c) ? 0 : product_exponent - __exponent(c);

    uint product_sign = as_uint(a) ^ as_uint(b);
    uint sign = gap < 0 ? as_uint(c) : product_sign;
    ulong large = gap < 0 ? addend : product, small = gap < 0 ? product : addend;
    uint shift = (uint)__min(gap < 0 ? -gap : gap, 63);
    ulong aligned = small >> shift;
    aligned |= (aligned << shift) != small ? 1ul : 0ul;
    ulong sum = (int)(product_sign ^ as_uint(c)) < 0 ? large - aligned : large + aligned;
    if (sum == 0ul) return 0.0f;
    if ((long)sum < 0l) {
        sum = 0ul - sum;
        sign = ~sign;
    }

    int zeros = (int)__clz(sum);
    sum <<= zeros;
    uint bits = (uint)(sum >> 32) | __min((uint)sum, 1u);
    return __flip(__compose(bits, product_exponent - __min(gap, 0) + 3 - zeros), sign);
}

// Long division of the significands, seven bits a step, in units of half y's last place. Gives the
// remainder's bits and the low bits of the quotient's magnitude, which is truncated or else nearest.
#builtin
uint2 __divide_exactly(float x, float y, bool nearest) {
    if (!isfinite(x) || isnan(y) || __is_zero(y)) return (uint2)(as_uint(NAN), 0u);
    int places = __exponent(x) - __exponent(y) + 1;
    if (__is_zero(x) || isinf(y) || places < 0) return (uint2)(as_uint(x), 0u);

    uint divisor = __significand(y) << 1, rest = __significand(x), quotient = 0u, sign = as_uint(x);
    for (int done = 0; done < 280; done += 7) {
        if (done >= places) break;
        uint step = (uint)__min(places - done, 7);
        uint digit = (rest << step) / divisor;
        rest = (rest << step) - digit * divisor;
        quotient = (quotient << step) + digit;
    }
    if (nearest && 2u * rest + (quotient & 1u) > divisor) {
        rest = divisor - rest;
        quotient += 1u;
        sign = ~sign;
    }
    uint zeros = __clz(rest);
    float size = rest == 0u ? 0.0f : __compose(rest << zeros, __exponent(y) + 7 - (int)zeros);
    return (uint2)(as_uint(__flip(size, sign)), quotient);
}

#builtin lanewise
float fmod(float x, float y) { return as_float(__divide_exactly(x, y, false).x); }

#builtin lanewise
float remainder(float x, float y) { return as_float(__divide_exactly(x, y, true).x); }

#builtin lanewise S=private,local,global
float remquo(float x, float y, S int *quotient) {
    uint2 result = __divide_exactly(x, y, true);
    int low = (int)(result.y & 0x7fu);
    *quotient = (as_int(x) ^ as_int(y)) < 0 ? -low : low;
    return as_float(result.x);
}
