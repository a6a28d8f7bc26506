// Inverse trigonometric functions. Symmetries bring the sine down to 1/2 or the tangent down to 1,
// where a polynomial serves.

// Gives (s, asin(s) - s), where s is |x| up to 1/2. Beyond, s is sqrt((1 - |x|) / 2), for which
// acos|x| = 2 asin(s).
#builtin @floats
$T2 __arcsine_parts(T x) {
    bool near_zero = __is_below(x, 0.5f);
    T square = near_zero ? x * x : __mad(__fabs(x), -0.5f, 0.5f);
    T s = near_zero ? __fabs(x) : __fine_sqrt(square);
    return ($T2)(s, s * square * __asin_polynomial(square));
}

// quarters pi/2 + times (parts.x + parts.y), with the large terms, which may cancel, taken first.
#builtin @floats
T __arc_sum(T quarters, T times, $T2 parts) {
    T large = __mad(times, parts.x, quarters * __$T_half_pi().x);
    return large + __mad(times, parts.y, quarters * __$T_half_pi().y);
}

#builtin componentwise @floats
T asin(T x) {
    if (__magnitude(x) > as_$U((T)1)) return NAN;
    $T2 parts = __arcsine_parts(x);
    return copysign(__is_below(x, 0.5f) ? parts.x + parts.y : __arc_sum(1.0f, -2.0f, parts), x);
}

#builtin componentwise @floats
T acos(T x) {
    if (__magnitude(x) > as_$U((T)1)) return NAN;
    bool near_zero = __is_below(x, 0.5f);
    T quarters = near_zero ? 1.0f : as_$I(x) < 0 ? 2.0f : 0.0f;
    return __arc_sum(quarters, __flip(near_zero ? -1.0f : 2.0f, as_$U(x)), __arcsine_parts(x));
}

#builtin componentwise @floats
T asinpi(T x) { return asin(x) * (T)M_1_PI; }

#builtin componentwise @floats
T acospi(T x) { return acos(x) * (T)M_1_PI; }

// atan(t) for t in [0, 1].
#builtin @floats
T __arctangent(T t) {
    T square = t * t;
    return __mad(t, square * __atan_polynomial(square), t);
}

#builtin componentwise @floats LARGE=0x1p30f/0x1p60
T atan(T x) {
    if (!__is_below(x, LARGE)) return isnan(x) ? x : copysign((T)M_PI_2, x);
    bool steep = __fabs(x) > 1.0f;
    T t = steep ? 1.0f / __fabs(x) : __fabs(x);
    T square = t * t;
    // The low part of pi/2 joins the polynomial's terms, since a sum near 1 would round it away.
    T sum = __mad(t, square * __atan_polynomial(square), steep ? -__$T_half_pi().y : t);
    return copysign(steep ? __$T_half_pi().x - (t + sum) : sum, x);
}

#builtin componentwise @floats
T atanpi(T x) { return atan2pi(x, 1.0f); }

// small / large for magnitudes of any size, taking 0 / 0 as 0.
#builtin @floats
T __far_ratio(T small, T large) {
    if (!__is_ordinary(small) || !__is_ordinary(large)) return 0.0f;
    T ratio = __fine_quotient(__mantissa(small), __mantissa(large));
    return __ldexp_rare(ratio, __exponent(small) - __exponent(large));
}

// The angle of the point (x, y), in a unit of which a radian is `radian` and a quarter turn `quarter`.
#builtin @floats
T __direction(T y, T x, T radian, T quarter) {
    U large = __max(__magnitude(x), __magnitude(y)), small = __min(__magnitude(x), __magnitude(y));
    if (large > as_$U((T)INFINITY)) return NAN;
    bool moderate = small >= as_$U((T)0x1p-60) && large <= as_$U((T)0x1p30);
    T ratio = moderate ? __fine_quotient(as_$T(small), as_$T(large))
                           : __far_ratio(as_$T(small), as_$T(large));
    T angle = small == large && small != 0u ? 0.5f * quarter : __arctangent(ratio) * radian;
    bool steep = __magnitude(y) > __magnitude(x), left = as_$I(x) < 0;
    T axis = steep ? quarter : left ? 2.0f * quarter : 0.0f;
    return copysign(axis + (steep != left ? -angle : angle), y);
}

#builtin componentwise @floats
T atan2(T y, T x) { return __direction(y, x, 1.0f, (T)M_PI_2); }

#builtin componentwise @floats
T atan2pi(T y, T x) { return __direction(y, x, (T)M_1_PI, 0.5f); }
