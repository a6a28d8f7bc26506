// Roots and powers. A power is exp(y log|x|), and an error in that product becomes a relative error
// up to 88 times as large (745 for a double), so the logarithm and the product are wide.

#builtin componentwise @floats
T sqrt(T x) { return __sqrt(x); }

#builtin componentwise @floats
T rsqrt(T x) { return __rsqrt(x); }

// The cube root of a number in [1, 8), to over half of the type's bits.
#builtin
float __rough_cbrt(float x) { return __exp2(__log2(x) * (1.0f / 3.0f)); }

#builtin
double __rough_cbrt(double x) {
    float root = __rough_cbrt((float)x);
    return __mad(__mad((double)root * root, -root, x), 1.0f / (3.0f * root * root), root);
}

// The estimate for x scaled into [1, 8), then one step of Newton's method.
#builtin componentwise @floats OFFSET=50/359
T cbrt(T x) {
    if (!__is_ordinary(x)) return x;
    int third = (int)((uint)(__exponent(x) + 3 * OFFSET) / 3u) - OFFSET;
    T cube = __mantissa(x) * __$T_two_to(__exponent(x) - 3 * third);
    T root = __rough_cbrt(cube);
    T square = root * root;
    T excess = __mad(__residual(root, root, -square), root, __residual(square, root, -cube));
    return copysign((root - excess / (3.0f * square)) * __$T_two_to(third), x);
}

#builtin componentwise @floats
T hypot(T x, T y) {
    if (FAST) return __native_sqrt(__mad(x, x, y * y));
    U large = __max(__magnitude(x), __magnitude(y)), small = __min(__magnitude(x), __magnitude(y));
    if (large >= as_$U((T)INFINITY)) return isinf(x) || isinf(y) ? INFINITY : NAN;
    int exponent = __min(__max((int)(large >> FRACTION) - BIAS, 1 - BIAS), BIAS - 1);
    T a = as_$T(large) * __$T_two_to(-exponent), b = as_$T(small) * __$T_two_to(-exponent);
    return __fine_sqrt(__mad(a, a, b * b)) * __$T_two_to(exponent);
}

// |x|^y where x is zero, or either is infinite or a NaN. y is not zero, nor |x| one.
#builtin @floats
T __power_limit(T x, T y) {
    if (isnan(x) || isnan(y)) return NAN;
    return __is_below(x, 1.0f) == (as_$I(y) < 0) ? INFINITY : 0.0f;
}

// |x|^(y + y_low). It is 1 if y is zero or |x| is one, whatever the other may be.
#builtin @floats
T __power(T x, T y, T y_low) {
    if (__is_zero(y) || __magnitude(x) == as_$U((T)1)) return 1.0f;
    if (FAST) return native_powr(__fabs(x), y);
    if (!__is_ordinary(x) || !isfinite(y)) return __power_limit(x, y);
    $T2 logarithm = __wide_log(x);
    $T2 product = __wide_product(logarithm, y);
    return __wide_exp(($T2)(product.x, __mad(logarithm.x, y_low, product.y)));
}

// Programs often write a square as a power, and with a constant y the rest then folds away.
#builtin componentwise @floats EVEN=0x1p24f/0x1p53
T pow(T x, T y) {
    if (as_$U(y) == as_$U((T)2)) return x * x;
    T size = __power(x, y, 0.0f);
    if (as_$I(x) >= 0) return size;
    bool whole = __magnitude(__trunc(y)) == __magnitude(y) && !isnan(y);
    if (!whole) return __is_ordinary(x) || isnan(y) ? NAN : size;
    return __is_below(y, EVEN) ? __flip(size, (U)(I)y << (BITS - 1)) : size;
}

#builtin componentwise @floats
T pown(T x, int n) {
    if (n == 2) return x * x;
    // An n of more than 24 bits needs two floats.
    int low = BITS == 32 && (n > 0x1000000 || n < -0x1000000) ? n & 0xff : 0;
    return __flip(__power(x, (T)(n - low), (T)low), as_$U(x) & ((U)n << (BITS - 1)));
}

// Unlike pow, it has no value wherever y log(x) has none.
#builtin componentwise @floats
T powr(T x, T y) {
    if (FAST) return native_powr(x, y);
    if (__is_negative_or_nan(x) || isnan(y)) return NAN;
    if (__is_ordinary(x) ? as_$U(x) == as_$U((T)1) && isinf(y) : __is_zero(y)) return NAN;
    return __power(x, y, 0.0f);
}

#builtin componentwise @floats
T rootn(T x, int n) {
    U odd = (U)n << (BITS - 1);
    if (n == 0 || (odd == 0u && __is_negative_or_nan(x))) return NAN;
    T degree = (T)n;
    if (!__is_ordinary(x)) return __flip(__power_limit(x, degree), as_$U(x) & odd);
    $T2 logarithm = __wide_log(x);
    T inverse = 1.0f / degree;
    T high = logarithm.x * inverse;
    T low = (__residual(-high, degree, logarithm.x) + logarithm.y) * inverse;
    return copysign(__wide_exp(($T2)(high, low)), x);
}
