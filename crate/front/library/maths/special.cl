// The error and gamma functions.
//
// Below 8.5 in magnitude, gamma(x + 1) = x gamma(x) moves x to within 1/2 of 2, where a polynomial
// gives the logarithm. Larger x take Stirling's series, and their negatives the reflection
// gamma(-x) = -pi / (x sinpi(x) gamma(x)).

// erfc(x) for x from 1/2 up.
#builtin
float __erfc_tail(float x) {
    if (!__is_below(x, 10.5f)) return isnan(x) ? x : 0.0f;
    float t = __pin(__fine_quotient(2.0f, 2.0f + x));
    return __wide_exp(__wide_product((float2)(x, 0.0f), -x)) * __pin(t * __erfc_polynomial(t - 0.5f));
}

#builtin lanewise
float erf(float x) {
    return __is_below(x, 1.0f) ? x * __erf_polynomial(x * x) : copysign(1.0f - __erfc_tail(__fabs(x)), x);
}

#builtin lanewise
float erfc(float x) {
    if (__is_below(x, 0.5f)) return __mad(-x, __erf_polynomial(x * x), 1.0f);
    float tail = __erfc_tail(__fabs(x));
    return as_int(x) < 0 ? 2.0f - tail : tail;
}

// Gives (l, p) such that gamma(x) is exp(l) p for x from 1.5 to 8.5, and exp(l) / p from -8.5 to 1.5.
// Every factor of p is exact, but for x + 1 when |x| is below 1/2.
#builtin
float2 __gamma_parts(float x) {
    float whole = __rint(x), rest = __pin(__pin(x) - whole);
    bool down = whole >= 2.0f;
    float first = down ? 2.0f : whole, end = down ? whole : 2.0f;
    float product = 1.0f;
    for (int i = 0; i < 10; i++) {
        float offset = __pin(first + (float)i);
        product *= offset < end ? __pin(rest + offset) : 1.0f;
    }
    return (float2)(rest * __lgamma_polynomial(rest), product);
}

// lgamma(x) as a wide number for x from 8.5 to 2^23:
// (x - 1/2) (log(x) - 1) + (log(2 pi) - 1) / 2 + 1 / (12 x) - 1 / (360 x^3) + 1 / (1260 x^5).
#builtin
float2 __stirling(float x) {
    float2 logarithm = __wide_log(x);
    float2 head = __wide_product((float2)(__pin(logarithm.x - 1.0f), logarithm.y), __pin(x - 0.5f));
    float inverse = 1.0f / x, square = inverse * inverse;
    float series = __mad(__mad(square, 1.0f / 1260.0f, -1.0f / 360.0f), square, 1.0f / 12.0f);
    return __wide_sum(head.x, __mad(series, inverse, head.y) + 0.41893853f);
}

// Zero, a negative whole number or minus infinity.
#builtin
bool __is_gamma_pole(float x) {
    return __is_zero(x) || (as_int(x) < 0 && as_uint(__trunc(x)) == as_uint(x));
}

#builtin lanewise
float tgamma(float x) {
    if (__is_below(x, FLT_MIN)) return copysign(INFINITY, x);
    if (isnan(x) || __is_gamma_pole(x)) return NAN;
    if (__is_below(x, 8.5f)) {
        float2 parts = __gamma_parts(x);
        float centre = exp(parts.x);
        return x < 1.5f ? centre / parts.y : centre * parts.y;
    }
    float2 logarithm = __stirling(__min(__fabs(x), 64.0f));
    bool reflected = as_int(x) < 0;
    // 1 / gamma(-x) may underflow where the result does not, so it goes in as two square roots.
    float power = __wide_exp(logarithm * (reflected ? -0.5f : 1.0f));
    return reflected ? __pin(power * (-M_PI_F / (x * sinpi(x)))) * power : power;
}

#builtin lanewise
float lgamma(float x) {
    if (isnan(x)) return x;
    if (__is_gamma_pole(x)) return INFINITY;
    if (__is_below(x, 0x1p-30f)) return -log(as_float(__magnitude(x)));
    if (__is_below(x, 8.5f)) {
        float2 parts = __gamma_parts(x);
        float steps = log(__fabs(parts.y));
        return x < 1.5f ? parts.x - steps : parts.x + steps;
    }
    if (!__is_below(x, 0x1p23f)) return (x - 0.5f) * __pin(log(x) - 1.0f);
    float size = __stirling(__fabs(x)).x;
    return as_int(x) < 0 ? -log(__fabs(x * sinpi(x)) * M_1_PI_F) - size : size;
}

// The sign is 0 at zero and at the negative whole numbers, as section 7.5.1 asks.
#builtin lanewise S=private,local,global
float lgamma_r(float x, S int *sign) {
    bool negative = as_int(x) < 0 && __is_below(x, 0x1p23f) && ((int)__trunc(x) & 1) == 0;
    *sign = __is_gamma_pole(x) && isfinite(x) ? 0 : negative ? -1 : 1;
    return lgamma(x);
}
