// Inverse trigonometric functions. Symmetries bring the sine down to 1/2 or the tangent down to 1,
// where a polynomial serves.

// Gives (s, asin(s) - s), where s is |x| up to 1/2. Beyond, s is sqrt((1 - |x|) / 2), for which
// acos|x| = 2 asin(s).
#builtin
float2 __arcsine_parts(float x) {
    bool near_zero = __is_below(x, 0.5f);
    float square = near_zero ? x * x : __mad(__fabs(x), -0.5f, 0.5f);
    float s = near_zero ? __fabs(x) : __fine_sqrt(square);
    return (float2)(s, s * square * __asin_polynomial(square));
}

// quarters pi/2 + times (parts.x + parts.y), with the large terms, which may cancel, taken first.
#builtin
float __arc_sum(float quarters, float times, float2 parts) {
    float large = __pin(__mad(times, __pin(parts.x), quarters * __half_pi().x));
    return large + __pin(__mad(times, parts.y, quarters * __half_pi().y));
}

#builtin lanewise
float asin(float x) {
    if (__magnitude(x) > as_uint(1.0f)) return NAN;
    float2 parts = __arcsine_parts(x);
    return copysign(__is_below(x, 0.5f) ? parts.x + parts.y : __arc_sum(1.0f, -2.0f, parts), x);
}

#builtin lanewise
float acos(float x) {
    if (__magnitude(x) > as_uint(1.0f)) return NAN;
    bool near_zero = __is_below(x, 0.5f);
    float quarters = near_zero ? 1.0f : as_int(x) < 0 ? 2.0f : 0.0f;
    return __arc_sum(quarters, __flip(near_zero ? -1.0f : 2.0f, as_uint(x)), __arcsine_parts(x));
}

#builtin lanewise
float asinpi(float x) { return asin(x) * M_1_PI_F; }

#builtin lanewise
float acospi(float x) { return acos(x) * M_1_PI_F; }

// atan(t) for t in [0, 1].
#builtin
float __arctangent(float t) {
    float square = t * t;
    return __mad(t, square * __atan_polynomial(square), t);
}

#builtin lanewise
float atan(float x) {
    if (!__is_below(x, 0x1p30f)) return isnan(x) ? x : copysign(M_PI_2_F, x);
    bool steep = __fabs(x) > 1.0f;
    float angle = __arctangent(steep ? 1.0f / __fabs(x) : __fabs(x));
    return copysign(steep ? __arc_sum(1.0f, -1.0f, (float2)(angle, 0.0f)) : angle, x);
}

#builtin lanewise
float atanpi(float x) { return atan2pi(x, 1.0f); }

// small / large for magnitudes of any size, taking 0 / 0 as 0.
#builtin
float __far_ratio(float small, float large) {
    if (!__is_ordinary(small) || !__is_ordinary(large)) return 0.0f;
    float ratio = __fine_quotient(__mantissa(small), __mantissa(large));
    return __ldexp_rare(ratio, __exponent(small) - __exponent(large));
}

// The angle of the point (x, y), in a unit of which a radian is `radian` and a quarter turn `quarter`.
#builtin
float __direction(float y, float x, float radian, float quarter) {
    uint large = __max(__magnitude(x), __magnitude(y)), small = __min(__magnitude(x), __magnitude(y));
    if (large > as_uint(INFINITY)) return NAN;
    bool moderate = small >= as_uint(0x1p-60f) && large <= as_uint(0x1p30f);
    float ratio = moderate ? __fine_quotient(as_float(small), as_float(large))
                           : __far_ratio(as_float(small), as_float(large));
    float angle = small == large && small != 0u ? 0.5f * quarter : __arctangent(ratio) * radian;
    bool steep = __magnitude(y) > __magnitude(x), left = as_int(x) < 0;
    float axis = steep ? quarter : left ? 2.0f * quarter : 0.0f;
    return copysign(axis + (steep != left ? -angle : angle), y);
}

#builtin lanewise
float atan2(float y, float x) { return __direction(y, x, 1.0f, M_PI_2_F); }

#builtin lanewise
float atan2pi(float y, float x) { return __direction(y, x, M_1_PI_F, 0.5f); }
