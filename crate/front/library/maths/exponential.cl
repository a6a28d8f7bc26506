// Exponentials and the hyperbolic functions. Each finds a whole k and an r within log(2)/2 of zero
// such that the result is 2^k exp(r), takes exp(r) from a polynomial, and adds k to its exponent.

// x - k c for the wide c whose first term is short enough that its product with k is exact.
#builtin @floats
T __minus_multiple(T x, T k, $T2 c) { return __mad(k, -c.y, __mad(k, -c.x, x)); }

// 2^k exp(r). If k is far out of range or a NaN, r may be anything.
#builtin @floats
T __scaled_exp(T r, T k) {
    T near_one = __mad(__mad(__exp_polynomial(r), r, 1.0f), r, 1.0f);
    if (!__is_below(k, BIAS - 1.0f)) return __scale_far(near_one, k);
    return as_$T(as_$U(near_one) + (__low_bits(k) << FRACTION));
}

#builtin @floats REACH=160.0f/1100.0
T __scale_far(T near_one, T k) {
    if (!__is_below(k, REACH)) return isnan(k) ? k : as_$I(k) < 0 ? 0.0f : INFINITY;
    int first = (int)k >> 1;
    return near_one * __$T_two_to(first) * __$T_two_to((int)k - first);
}

// Gives (r, k) for exp(x).
#builtin @floats
$T2 __exp_parts(T x) {
    T k = __rint(x * (T)M_LOG2E);
    return ($T2)(__minus_multiple(x, k, __$T_ln2()), k);
}

// exp(x) for a wide x.
#builtin @floats
T __wide_exp($T2 x) {
    $T2 parts = __exp_parts(x.x);
    return __scaled_exp(parts.x + x.y, parts.y);
}

#builtin componentwise @floats
T exp(T x) {
    if (FAST) return native_exp(x);
    $T2 parts = __exp_parts(x);
    return __scaled_exp(parts.x, parts.y);
}

#builtin componentwise @floats
T exp2(T x) {
    if (FAST) return native_exp2(x);
    T k = __rint(x);
    return __scaled_exp((x - k) * (T)M_LN2, k);
}

#builtin componentwise @floats
T exp10(T x) {
    if (FAST) return native_exp10(x);
    T k = __rint(x * ((T)M_LN10 * (T)M_LOG2E));
    return __scaled_exp(__minus_multiple(x, k, __$T_log10_2()) * (T)M_LN10, k);
}

// (2^k - 1) + 2^k r + 2^k (exp(r) - 1 - r), in that order: the sum that cancels is then exact.
#builtin componentwise @floats TINY=0x1p-25f/0x1p-54 LARGE=20.0f/40.0
T expm1(T x) {
    if (__is_below(x, TINY)) return x;
    if (!__is_below(x, LARGE)) return exp(x) - 1.0f;
    $T2 parts = __exp_parts(x);
    T r = parts.x, scale = __$T_two_to((int)parts.y);
    T head = __mad(scale, r, scale - 1.0f);
    return __mad(scale * r, r * __exp_polynomial(r), head);
}

// (exp(|x|) + sign exp(-|x|)) / 2. Halving goes into k, since exp(|x|) itself may overflow.
#builtin @floats
T __hyperbolic(T x, T sign) {
    $T2 parts = __exp_parts(__fabs(x));
    T rising = __scaled_exp(parts.x, parts.y - 1.0f);
    return rising + 0.25f * sign / __min(rising, 0x1p60f);
}

#builtin componentwise @floats
T sinh(T x) {
    T square = x * x;
    if (__is_below(x, 1.0f)) return copysign(__mad(x, square * __sinh_polynomial(square), x), x);
    return copysign(__hyperbolic(x, -1.0f), x);
}

#builtin componentwise @floats SMALL=0x1p-6f/0x1p-14
T cosh(T x) { return __is_below(x, SMALL) ? __mad(0.5f * x, x, 1.0f) : __hyperbolic(x, 1.0f); }

#builtin componentwise @floats LARGE=10.0f/20.0
T tanh(T x) {
    T square = x * x;
    if (__is_below(x, 0.625f)) return copysign(__mad(x, square * __tanh_polynomial(square), x), x);
    if (!__is_below(x, LARGE)) return isnan(x) ? x : copysign(1.0f, x);
    return copysign(1.0f - 2.0f / (exp(2.0f * __fabs(x)) + 1.0f), x);
}
