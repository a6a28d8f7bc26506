// Logarithms and the inverse hyperbolic functions. With x = 2^k (1 + f) and 1 + f within a factor of
// sqrt(2) of 1, log(x) is k log(2) + f + a small tail from a polynomial.

// Gives (f, k) from the __normal_bits of x.
#builtin @floats
$T2 __log_parts(I bits) {
    int k = (bits - as_$I((T)M_SQRT1_2)) >> FRACTION;
    return ($T2)(as_$T((U)bits - ((U)k << FRACTION)) - 1.0f, (T)k);
}

// log(1 + f) - f.
#builtin @floats
T __log_tail(T f) { return f * f * __log_polynomial(f); }

// The arguments that take the polynomial: positive normal floats, and doubles with their subnormals.
#builtin
bool __is_in_log_range(float x) { return as_uint(x) - 0x800000u < 0x7f000000u; }

#builtin
bool __is_in_log_range(double x) { return as_ulong(x) - 1u < as_ulong(DBL_MAX); }

// log2 of the other arguments. A subnormal's is so large that the device's error does not show.
#builtin
float __log2_rare(float x) {
    if (__is_negative_or_nan(x)) return NAN;
    if (!__is_ordinary(x)) return __is_zero(x) ? -INFINITY : x;
    return (float)__exponent(x) + __log2(__mantissa(x));
}

#builtin
double __log2_rare(double x) { return __is_negative_or_nan(x) ? NAN : __is_zero(x) ? -INFINITY : x; }

#builtin componentwise @floats READ=as_int/__normal_bits
T log(T x) {
    if (FAST) return native_log(x);
    if (!__is_in_log_range(x)) return __log2_rare(x) * (T)M_LN2;
    $T2 parts = __log_parts(READ(x));
    T f = parts.x;
    return __mad(parts.y, (T)M_LN2, __mad(f * f, __log_polynomial(f), f));
}

#builtin componentwise @floats READ=as_int/__normal_bits
T log2(T x) {
    if (FAST) return native_log2(x);
    if (!__is_in_log_range(x)) return __log2_rare(x);
    $T2 parts = __log_parts(READ(x));
    return parts.y + __mad(parts.x, (T)M_LOG2E, __log_tail(parts.x) * (T)M_LOG2E);
}

// k c + scale log(1 + f) for a wide c, smallest terms first.
#builtin @floats
T __log_sum(T f, T k, $T2 c, T scale) {
    T small = __mad(k, c.y, __log_tail(f) * scale);
    return __mad(k, c.x, __mad(f, scale, small));
}

#builtin componentwise @floats READ=as_int/__normal_bits
T log10(T x) {
    if (FAST) return native_log10(x);
    if (!__is_in_log_range(x)) return __log2_rare(x) * (__$T_log10_2().x + __$T_log10_2().y);
    $T2 parts = __log_parts(READ(x));
    return __log_sum(parts.x, parts.y, __$T_log10_2(), (T)M_LOG10E);
}

// The rounded 1 + x only chooses k; f then comes from x itself, as 2^-k x + (2^-k - 1).
#builtin componentwise @floats TINY=0x1p-25f/0x1p-54
T log1p(T x) {
    if (__is_below(x, TINY)) return x;
    T sum = 1.0f + x;
    if (!__is_in_log_range(sum)) return __log2_rare(sum);
    $T2 parts = __log_parts(as_$I(sum));
    T scale = __$T_two_to(-(int)parts.y);
    T f = parts.y > FRACTION + 1.0f ? parts.x : __mad(x, scale, scale - 1.0f);
    return __log_sum(f, parts.y, __$T_ln2(), 1.0f);
}

// log|x| for an ordinary x as a wide number, to about 29 bits. log(1 + f) is 2 atanh(s) for
// s = f / (2 + f); all but a hundredth of that is 2 s, so only s itself needs a second float.
#builtin
float2 __wide_log(float x) {
    float2 parts = __log_parts(__normal_bits(x));
    float f = parts.x, k = parts.y;
    float inverse = 1.0f / (2.0f + f);
    float s = f * inverse;
    float s_low = __residual(-s, f, f - 2.0f * s) * inverse;
    float square = s * s;
    float tail = __mad(square, __mad(s, __atanh_polynomial(square), s_low), s_low);
    float2 head = __wide_sum(k * __float_ln2().x, 2.0f * s);
    return __wide_sum(head.x, __mad(2.0f, tail, __mad(k, __float_ln2().y, head.y)));
}

// A double's exponents are eight times as large, so the next term, s^3 / 3, is wide too.
#builtin
double2 __wide_log(double x) {
    double2 parts = __log_parts(__normal_bits(x));
    double f = parts.x, k = parts.y;
    double inverse = 1.0 / (2.0 + f);
    double s = f * inverse;
    double s_low = __residual(-s, f, f - 2.0 * s) * inverse;
    double2 square = __wide_product((double2)(s, 3.0 * s_low), s), cube = __wide_product(square, s);
    double third = cube.x * (1.0 / 3.0);
    double small = __mad(__residual(-third, 3.0, cube.x) + cube.y, 1.0 / 3.0, s_low);
    double2 large = __wide_sum(s, third);
    double tail = __mad(cube.x * square.x, __atanh_polynomial(square.x), small + large.y);
    double2 head = __wide_sum(k * __double_ln2().x, 2.0 * large.x);
    return __wide_sum(head.x, __mad(2.0, tail, __mad(k, __double_ln2().y, head.y)));
}

// Each of these three is log1p of an expression without cancellation. Above LARGE, where a square
// might overflow, the first two are log(2 x).
#builtin componentwise @floats TINY=0x1p-12f/0x1p-27 LARGE=0x1p12f/0x1p27
T asinh(T x) {
    if (__is_below(x, TINY)) return x;
    T size = __fabs(x), square = x * x;
    bool moderate = __is_below(x, LARGE);
    T result = log1p(moderate ? size + square / (1.0f + __native_sqrt(1.0f + square)) : size - 1.0f);
    return copysign(moderate ? result : result + (T)M_LN2, x);
}

#builtin componentwise @floats LARGE=0x1p12f/0x1p27
T acosh(T x) {
    if (as_$I(x) < as_$I((T)1)) return NAN;
    T excess = x - 1.0f;
    bool moderate = __is_below(x, LARGE);
    T result = log1p(moderate ? excess + __fine_sqrt(__mad(excess, excess, 2.0f * excess)) : excess);
    return moderate ? result : result + (T)M_LN2;
}

#builtin componentwise @floats TINY=0x1p-12f/0x1p-27
T atanh(T x) {
    if (__is_below(x, TINY)) return x;
    if (!__is_below(x, 1.0f)) return __magnitude(x) == as_$U((T)1) ? copysign(INFINITY, x) : NAN;
    T size = __fabs(x);
    return copysign(0.5f * log1p(2.0f * (size + x * x / (1.0f - size))), x);
}
