// Roots and powers. A power is exp(y log|x|), and an error in that product becomes a relative error
// up to 88 times as large, so the logarithm and the product are wide.

#builtin lanewise
float sqrt(float x) { return __sqrt(x); }

#builtin lanewise
float rsqrt(float x) { return __rsqrt(x); }

// The device's estimate for x scaled into [1, 8), then one step of Newton's method.
#builtin lanewise
float cbrt(float x) {
    if (!__is_ordinary(x)) return x;
    int third = (int)((uint)(__exponent(x) + 150) / 3u) - 50;
    float cube = __mantissa(x) * __two_to(__exponent(x) - 3 * third);
    float root = __pin(__exp2(__log2(cube) * (1.0f / 3.0f)));
    float square = __pin(root * root);
    float excess = __mad(__residual(root, root, -square), root, __residual(square, root, -cube));
    return copysign(__pin(root - excess / (3.0f * square)) * __two_to(third), x);
}

#builtin lanewise
float hypot(float x, float y) {
    if (__fast_math()) return __sqrt(__mad(x, x, y * y));
    uint large = __max(__magnitude(x), __magnitude(y)), small = __min(__magnitude(x), __magnitude(y));
    if (large >= as_uint(INFINITY)) return isinf(x) || isinf(y) ? INFINITY : NAN;
    int exponent = __min(__max((int)(large >> 23) - 127, -126), 126);
    float a = __pin(as_float(large) * __two_to(-exponent)), b = __pin(as_float(small) * __two_to(-exponent));
    return __pin(__fine_sqrt(__mad(a, a, b * b))) * __two_to(exponent);
}

// |x|^y where x is zero, or either is infinite or a NaN. y is not zero, nor |x| one.
#builtin
float __power_limit(float x, float y) {
    if (isnan(x) || isnan(y)) return NAN;
    return __is_below(x, 1.0f) == (as_int(y) < 0) ? INFINITY : 0.0f;
}

// |x|^(y + y_low). It is 1 if y is zero or |x| is one, whatever the other may be.
#builtin
float __power(float x, float y, float y_low) {
    if (__is_zero(y) || __magnitude(x) == as_uint(1.0f)) return 1.0f;
    if (__fast_math()) return native_powr(__fabs(x), y);
    if (!__is_ordinary(x) || !isfinite(y)) return __power_limit(x, y);
    float2 logarithm = __wide_log(x);
    float2 product = __wide_product(logarithm, y);
    return __wide_exp((float2)(product.x, __mad(logarithm.x, y_low, product.y)));
}

// Programs often write a square as a power, and with a constant y the rest then folds away.
#builtin lanewise
float pow(float x, float y) {
    if (as_uint(y) == as_uint(2.0f)) return x * x;
    float size = __power(x, y, 0.0f);
    if (as_int(x) >= 0) return size;
    bool whole = __magnitude(__trunc(y)) == __magnitude(y) && !isnan(y);
    if (!whole) return __is_ordinary(x) || isnan(y) ? NAN : size;
    return __is_below(y, 0x1p24f) ? __flip(size, (uint)(int)y << 31) : size;
}

#builtin lanewise
float pown(float x, int n) {
    if (n == 2) return x * x;
    // An n of more than 24 bits needs two floats.
    int low = n > 0x1000000 || n < -0x1000000 ? n & 0xff : 0;
    return __flip(__power(x, (float)(n - low), (float)low), as_uint(x) & ((uint)n << 31));
}

// Unlike pow, it has no value wherever y log(x) has none.
#builtin lanewise
float powr(float x, float y) {
    if (__fast_math()) return native_powr(x, y);
    if (__is_negative_or_nan(x) || isnan(y)) return NAN;
    if (__is_ordinary(x) ? as_uint(x) == as_uint(1.0f) && isinf(y) : __is_zero(y)) return NAN;
    return __power(x, y, 0.0f);
}

#builtin lanewise
float rootn(float x, int n) {
    uint odd = (uint)n << 31;
    if (n == 0 || (odd == 0u && __is_negative_or_nan(x))) return NAN;
    float degree = (float)n;
    if (!__is_ordinary(x)) return __flip(__power_limit(x, degree), as_uint(x) & odd);
    float2 logarithm = __wide_log(x);
    float inverse = 1.0f / degree;
    float high = __pin(logarithm.x * inverse);
    float low = (__residual(-high, degree, logarithm.x) + logarithm.y) * inverse;
    return copysign(__wide_exp((float2)(high, low)), x);
}
