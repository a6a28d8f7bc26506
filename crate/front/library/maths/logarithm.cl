// Logarithms and the inverse hyperbolic functions. With x = 2^k (1 + f) and 1 + f within a factor of
// sqrt(2) of 1, log(x) is k log(2) + f + a small tail from a polynomial.

// Gives (f, k) from the __normal_bits of x.
#builtin
float2 __log_parts(int bits) {
    int k = (bits - as_int(M_SQRT1_2_F)) >> 23;
    return (float2)(__pin(as_float((uint)bits - ((uint)k << 23)) - 1.0f), (float)k);
}

// log(1 + f) - f.
#builtin
float __log_tail(float f) { return f * f * __log_polynomial(f); }

#builtin
bool __is_positive_normal(float x) { return as_uint(x) - 0x800000u < 0x7f000000u; }

// log2 of all but positive normals. A subnormal's is so large that the device's error does not show.
#builtin
float __log2_rare(float x) {
    if (__is_negative_or_nan(x)) return NAN;
    if (!__is_ordinary(x)) return __is_zero(x) ? -INFINITY : x;
    return (float)__exponent(x) + __log2(__mantissa(x));
}

#builtin lanewise
float log(float x) {
    if (__fast_math()) return native_log(x);
    if (!__is_positive_normal(x)) return __log2_rare(x) * M_LN2_F;
    float2 parts = __log_parts(as_int(x));
    float f = parts.x;
    return __mad(parts.y, M_LN2_F, __mad(f * f, __log_polynomial(f), f));
}

#builtin lanewise
float log2(float x) {
    if (__fast_math()) return native_log2(x);
    if (!__is_positive_normal(x)) return __log2_rare(x);
    float2 parts = __log_parts(as_int(x));
    return parts.y + __pin(__mad(parts.x, M_LOG2E_F, __pin(__log_tail(parts.x) * M_LOG2E_F)));
}

// k c + scale log(1 + f) for a wide c, smallest terms first.
#builtin
float __log_sum(float f, float k, float2 c, float scale) {
    float small = __pin(__mad(k, c.y, __log_tail(f) * scale));
    return __mad(k, c.x, __pin(__mad(f, scale, small)));
}

#builtin lanewise
float log10(float x) {
    if (__fast_math()) return native_log10(x);
    if (!__is_positive_normal(x)) return __log2_rare(x) * (__log10_2().x + __log10_2().y);
    float2 parts = __log_parts(as_int(x));
    return __log_sum(parts.x, parts.y, __log10_2(), M_LOG10E_F);
}

// The rounded 1 + x only chooses k; f then comes from x itself, as 2^-k x + (2^-k - 1).
#builtin lanewise
float log1p(float x) {
    if (__is_below(x, 0x1p-25f)) return x;
    x = __pin(x);
    float sum = 1.0f + x;
    if (!__is_positive_normal(sum)) return __log2_rare(sum);
    float2 parts = __log_parts(as_int(sum));
    float scale = __two_to(-(int)parts.y);
    float f = parts.y > 24.0f ? parts.x : __pin(__mad(x, scale, __pin(scale - 1.0f)));
    return __log_sum(f, parts.y, __ln2(), 1.0f);
}

// log|x| for an ordinary x as a wide number, to about 29 bits. log(1 + f) is 2 atanh(s) for
// s = f / (2 + f); all but a hundredth of that is 2 s, so only s itself needs a second float.
#builtin
float2 __wide_log(float x) {
    float2 parts = __log_parts(__normal_bits(x));
    float f = parts.x, k = parts.y;
    float inverse = 1.0f / (2.0f + f);
    float s = __pin(f * inverse);
    float s_low = __residual(-s, f, __pin(f - 2.0f * s)) * inverse;
    float square = s * s;
    float tail = __mad(square, __mad(s, __atanh_polynomial(square), s_low), s_low);
    float2 head = __wide_sum(k * __ln2().x, 2.0f * s);
    return __wide_sum(head.x, __mad(2.0f, tail, __mad(k, __ln2().y, head.y)));
}

// Each of these three is log1p of an expression without cancellation. Above 2^12, where a square
// might overflow, the first two are log(2 x).
#builtin lanewise
float asinh(float x) {
    if (__is_below(x, 0x1p-12f)) return x;
    float size = __fabs(x), square = x * x;
    bool moderate = __is_below(x, 0x1p12f);
    float result = log1p(moderate ? size + square / (1.0f + __sqrt(1.0f + square)) : size - 1.0f);
    return copysign(moderate ? result : result + M_LN2_F, x);
}

#builtin lanewise
float acosh(float x) {
    if (as_int(x) < as_int(1.0f)) return NAN;
    float excess = __pin(__pin(x) - 1.0f);
    bool moderate = __is_below(x, 0x1p12f);
    float result = log1p(moderate ? excess + __fine_sqrt(__mad(excess, excess, 2.0f * excess)) : excess);
    return moderate ? result : result + M_LN2_F;
}

#builtin lanewise
float atanh(float x) {
    if (__is_below(x, 0x1p-12f)) return x;
    if (!__is_below(x, 1.0f)) return __magnitude(x) == as_uint(1.0f) ? copysign(INFINITY, x) : NAN;
    float size = __fabs(x);
    return copysign(0.5f * log1p(2.0f * (size + x * x / (1.0f - size))), x);
}
