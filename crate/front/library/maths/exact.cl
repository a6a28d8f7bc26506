// Functions with one right answer: signs, rounding, and a number's parts. Those that work on the bits
// keep subnormals on every device.

#builtin componentwise @floats
T fabs(T x) { return __fabs(x); }

#builtin componentwise @floats
T copysign(T x, T y) { return as_$T(__magnitude(x) | (as_$U(y) & SIGN)); }

#builtin componentwise @floats
T floor(T x) { return __floor(x); }

#builtin componentwise @floats
T ceil(T x) { return __ceil(x); }

#builtin componentwise @floats
T trunc(T x) { return __trunc(x); }

#builtin componentwise @floats
T rint(T x) { return __rint(x); }

// Adding a full half would carry the number just below 0.5 up to 1.
#builtin componentwise @floats BELOW_HALF=0x1.fffffep-2f/0x1.fffffffffffffp-2
T round(T x) { return __trunc(x + copysign(BELOW_HALF, x)); }

#builtin componentwise broadcast=1 @floats
T fmin(T x, T y) {
    if (FAST) return __min(x, y);
    T least = __min(x, y);
    least = isnan(x) ? y : least;
    return isnan(y) ? x : least;
}

#builtin componentwise broadcast=1 @floats
T fmax(T x, T y) {
    if (FAST) return __max(x, y);
    T most = __max(x, y);
    most = isnan(x) ? y : most;
    return isnan(y) ? x : most;
}

#builtin componentwise @floats
T minmag(T x, T y) {
    if (__magnitude(x) == __magnitude(y)) return as_$I(x) < 0 ? x : y;
    return __magnitude(x) < __magnitude(y) ? x : y;
}

#builtin componentwise @floats
T maxmag(T x, T y) {
    if (__magnitude(x) == __magnitude(y)) return as_$I(x) < 0 ? y : x;
    return isnan(y) || (__magnitude(x) > __magnitude(y) && !isnan(x)) ? x : y;
}

#builtin componentwise @floats
T fdim(T x, T y) {
    if (isnan(x) || isnan(y)) return NAN;
    return x > y ? x - y : 0.0f;
}

#builtin componentwise @floats BELOW_ONE=0x1.fffffep-1f/0x1.fffffffffffffp-1
T fract(T x, generic T *whole) {
    T below = __floor(x);
    *whole = below;
    T part = __min(x - below, BELOW_ONE);
    if (FAST || __is_ordinary(x)) return part;
    return isnan(x) ? x : copysign(0.0f, x);
}

#builtin componentwise @floats
T modf(T x, generic T *whole) {
    T inner = __trunc(x);
    *whole = inner;
    return copysign(isinf(x) ? 0.0f : x - inner, x);
}

#builtin componentwise @floats
T frexp(T x, generic int *exponent) {
    bool ordinary = __is_ordinary(x);
    *exponent = ordinary ? __exponent(x) + 1 : 0;
    return ordinary ? copysign(0.5f * __mantissa(x), x) : x;
}

#builtin componentwise broadcast=1 @floats
T ldexp(T x, int n) {
    uint field = __magnitude(x) >> FRACTION;
    if (field - 1u < 2u * BIAS && field + (uint)n - 1u < 2u * BIAS)
        return as_$T(as_$U(x) + ((U)n << FRACTION));
    return __ldexp_rare(x, n);
}

#builtin @floats REACH=300/2200
T __ldexp_rare(T x, int n) {
    if (!__is_ordinary(x)) return x;
    U bits = __significand(x) << (BITS - 1 - FRACTION);
    return copysign(__compose(bits, __exponent(x) + __min(__max(n, -REACH), REACH)), x);
}

#builtin componentwise @floats
int ilogb(T x) {
    if (__is_ordinary(x)) return __exponent(x);
    return __is_zero(x) ? FP_ILOGB0 : isnan(x) ? FP_ILOGBNAN : INT_MAX;
}

#builtin componentwise @floats
T logb(T x) {
    if (__is_ordinary(x)) return (T)__exponent(x);
    return __is_zero(x) ? -INFINITY : as_$T(__magnitude(x));
}

#builtin componentwise @floats PAYLOAD=0x3fffffu/0x7fffffffffffful
T nan(U code) { return as_$T(as_$U((T)NAN) | (code & PAYLOAD)); }

#builtin componentwise @floats
T nextafter(T x, T y) {
    if (isnan(x) || isnan(y)) return NAN;
    if (as_$U(x) == as_$U(y) || (__is_zero(x) && __is_zero(y))) return y;
    if (__is_zero(x)) return as_$T((as_$U(y) & SIGN) | 1u);
    bool outwards = (as_$I(x) ^ as_$I(y)) >= 0 && __magnitude(y) > __magnitude(x);
    return as_$T(outwards ? as_$U(x) + 1u : as_$U(x) - 1u);
}

#builtin componentwise @floats
T mad(T a, T b, T c) { return __mad(a, b, c); }

#builtin componentwise
float fma(float a, float b, float c) {
    if (__fused_mad() || __fast_math()) return __mad(a, b, c);
    return __unfused_fma(a, b, c);
}

#builtin componentwise
double fma(double a, double b, double c) {
    return __fused_mad() || __fast_math() ? __mad(a, b, c) : __soft_fma(a, b, c);
}

// Adds the rounding errors of the product and of the sum back in. Their own sum is rounded too, but
// that matters only if it then looks like a tie, which takes a significand of very few bits.
#builtin
float __unfused_fma(float a, float b, float c) {
    float product = a * b, product_error = __residual(a, b, -product);
    bool first = __magnitude(product) > __magnitude(c);
    float2 sum = __wide_sum(first ? product : c, first ? c : product);
    float error = sum.y + product_error;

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
    if (!__is_ordinary(a) || !__is_ordinary(b)) return a * b + c;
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

// Long division of the significands, STEP bits at a time, in units of half y's last place. Gives the
// remainder's bits and the low bits of the quotient's magnitude, which is truncated or else nearest.
#builtin @floats STEP=7/10 SPAN=280/2100
$U2 __divide_exactly(T x, T y, bool nearest) {
    if (!isfinite(x) || isnan(y) || __is_zero(y)) return ($U2)(as_$U((T)NAN), 0u);
    int places = __exponent(x) - __exponent(y) + 1;
    if (__is_zero(x) || isinf(y) || places < 0) return ($U2)(as_$U(x), 0u);

    U divisor = __significand(y) << 1, rest = __significand(x), quotient = 0u, sign = as_$U(x);
    for (int done = 0; done < SPAN; done += STEP) {
        if (done >= places) break;
        uint step = (uint)__min(places - done, STEP);
        U digit = (rest << step) / divisor;
        rest = (rest << step) - digit * divisor;
        quotient = (quotient << step) + digit;
    }
    if (nearest && 2u * rest + (quotient & 1u) > divisor) {
        rest = divisor - rest;
        quotient += 1u;
        sign = ~sign;
    }
    uint zeros = __clz(rest);
    T size = rest == 0u ? 0.0f : __compose(rest << zeros, __exponent(y) + STEP - (int)zeros);
    return ($U2)(as_$U(__flip(size, sign)), quotient);
}

#builtin componentwise @floats
T fmod(T x, T y) { return as_$T(__divide_exactly(x, y, false).x); }

#builtin componentwise @floats
T remainder(T x, T y) { return as_$T(__divide_exactly(x, y, true).x); }

#builtin componentwise @floats
T remquo(T x, T y, generic int *quotient) {
    $U2 result = __divide_exactly(x, y, true);
    int low = (int)(result.y & 0x7fu);
    *quotient = (as_$I(x) ^ as_$I(y)) < 0 ? -low : low;
    return as_$T(result.x);
}
