// Exponentials and the hyperbolic functions. Each finds a whole k and an r within log(2)/2 of zero
// such that the result is 2^k exp(r), takes exp(r) from a polynomial, and adds k to its exponent.

// x - k c for the wide c whose first term is short enough that its product with k is exact.
#builtin
float __minus_multiple(float x, float k, float2 c) { return __mad(k, -c.y, __pin(__mad(k, -c.x, x))); }

// 2^k exp(r). If k is far out of range or a NaN, r may be anything.
#builtin
float __scaled_exp(float r, float k) {
    float near_one = __mad(__mad(__exp_polynomial(r), r, 1.0f), r, 1.0f);
    if (!__is_below(k, 126.0f)) return __scale_far(near_one, k);
    return as_float(as_uint(near_one) + (__low_bits(k) << 23));
}

#builtin
float __scale_far(float near_one, float k) {
    if (!__is_below(k, 160.0f)) return isnan(k) ? k : as_int(k) < 0 ? 0.0f : INFINITY;
    int first = (int)k >> 1;
    return __pin(near_one * __two_to(first)) * __two_to((int)k - first);
}

// Gives (r, k) for exp(x).
#builtin
float2 __exp_parts(float x) {
    float k = __rint(x * M_LOG2E_F);
    return (float2)(__minus_multiple(x, k, __ln2()), k);
}

// exp(x) for a wide x.
#builtin
float __wide_exp(float2 x) {
    float2 parts = __exp_parts(x.x);
    return __scaled_exp(parts.x + x.y, parts.y);
}

#builtin lanewise
float exp(float x) {
    if (__fast_math()) return native_exp(x);
    float2 parts = __exp_parts(x);
    return __scaled_exp(parts.x, parts.y);
}

#builtin lanewise
float exp2(float x) {
    if (__fast_math()) return native_exp2(x);
    float k = __rint(x);
    return __scaled_exp(__pin(x - k) * M_LN2_F, k);
}

#builtin lanewise
float exp10(float x) {
    if (__fast_math()) return native_exp10(x);
    float k = __rint(x * (M_LN10_F * M_LOG2E_F));
    return __scaled_exp(__minus_multiple(x, k, __log10_2()) * M_LN10_F, k);
}

// (2^k - 1) + 2^k r + 2^k (exp(r) - 1 - r), in that order: the sum that cancels is then exact.
#builtin lanewise
float expm1(float x) {
    if (__is_below(x, 0x1p-25f)) return x;
    if (!__is_below(x, 20.0f)) return exp(x) - 1.0f;
    float2 parts = __exp_parts(x);
    float r = __pin(parts.x), scale = __two_to((int)parts.y);
    float head = __pin(__mad(scale, r, __pin(scale - 1.0f)));
    return __mad(scale * r, r * __exp_polynomial(r), head);
}

// (exp(|x|) + sign exp(-|x|)) / 2. Halving goes into k, since exp(|x|) itself may overflow.
#builtin
float __hyperbolic(float x, float sign) {
    float2 parts = __exp_parts(__fabs(x));
    float rising = __scaled_exp(parts.x, parts.y - 1.0f);
    return rising + 0.25f * sign / __min(rising, 0x1p60f);
}

#builtin lanewise
float sinh(float x) {
    float square = x * x;
    if (__is_below(x, 1.0f)) return copysign(__mad(x, square * __sinh_polynomial(square), x), x);
    return copysign(__hyperbolic(x, -1.0f), x);
}

#builtin lanewise
float cosh(float x) { return __is_below(x, 0x1p-6f) ? __mad(0.5f * x, x, 1.0f) : __hyperbolic(x, 1.0f); }

#builtin lanewise
float tanh(float x) {
    float square = x * x;
    if (__is_below(x, 0.625f)) return copysign(__mad(x, square * __tanh_polynomial(square), x), x);
    if (!__is_below(x, 10.0f)) return isnan(x) ? x : copysign(1.0f, x);
    return copysign(1.0f - 2.0f / (exp(2.0f * __fabs(x)) + 1.0f), x);
}
