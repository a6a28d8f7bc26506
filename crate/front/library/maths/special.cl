// The error and gamma functions.
//
// Below 8.5 in magnitude, gamma(x + 1) = x gamma(x) moves x to within 1/2 of 2, where a polynomial
// gives the logarithm. Larger x take Stirling's series, and their negatives the reflection
// gamma(-x) = -pi / (x sinpi(x) gamma(x)).

// erfc(x) for x from 1/2 up.
#builtin @floats LARGE=10.5f/27.5
T __erfc_tail(T x) {
    if (!__is_below(x, LARGE)) return isnan(x) ? x : 0.0f;
    T t = __fine_quotient(2.0f, 2.0f + x);
    return __wide_exp(__wide_product(($T2)(x, 0.0f), -x)) * (t * __erfc_polynomial(t - 0.5f));
}

#builtin componentwise @floats
T erf(T x) {
    return __is_below(x, 1.0f) ? x * __erf_polynomial(x * x) : copysign(1.0f - __erfc_tail(__fabs(x)), x);
}

#builtin componentwise @floats
T erfc(T x) {
    if (__is_below(x, 0.5f)) return __mad(-x, __erf_polynomial(x * x), 1.0f);
    T tail = __erfc_tail(__fabs(x));
    return as_$I(x) < 0 ? 2.0f - tail : tail;
}

// Gives (l, p) such that gamma(x) is exp(l) p for x from 1.5 to 8.5, and exp(l) / p from -8.5 to 1.5.
// Every factor of p is exact, but for x + 1 when |x| is below 1/2.
#builtin @floats
$T2 __gamma_parts(T x) {
    T whole = __rint(x), rest = x - whole;
    bool down = whole >= 2.0f;
    T first = down ? 2.0f : whole, end = down ? whole : 2.0f;
    T product = 1.0f;
    for (int i = 0; i < 10; i++) {
        T offset = first + (T)i;
        product *= offset < end ? rest + offset : 1.0f;
    }
    return ($T2)(rest * __lgamma_polynomial(rest), product);
}

// For a float, the first three terms of Stirling's series are enough.
#builtin
float __stirling_polynomial(float v) {
    return __mad(__mad(v, 1.0f / 1260.0f, -1.0f / 360.0f), v, 1.0f / 12.0f);
}

// lgamma(x) as a wide number for x from 8.5 to 2^FRACTION:
// (x - 1/2) (log(x) - 1) + (log(2 pi) - 1) / 2 + P(1 / x^2) / x.
#builtin @floats CONSTANT=0.41893853f/0.41893853320467274
$T2 __stirling(T x) {
    $T2 logarithm = __wide_log(x);
    $T2 head = __wide_product(($T2)(logarithm.x - 1.0f, logarithm.y), x - 0.5f);
    T inverse = 1.0f / x, square = inverse * inverse;
    T series = __stirling_polynomial(square);
    return __wide_sum(head.x, __mad(series, inverse, head.y) + CONSTANT);
}

// Zero, a negative whole number or minus infinity.
#builtin @floats
bool __is_gamma_pole(T x) {
    return __is_zero(x) || (as_$I(x) < 0 && as_$U(__trunc(x)) == as_$U(x));
}

// Gamma of a subnormal is its reciprocal, which comes from its bits since a device may flush it.
#builtin componentwise @floats TINY=FLT_MIN/DBL_MIN UP=0x1p75f/0x1p537 REST=0x1p74f/0x1p537 LARGE=64.0f/200.0
T tgamma(T x) {
    if (__is_zero(x)) return copysign(INFINITY, x);
    if (__is_below(x, TINY)) return copysign(UP / (T)__magnitude(x) * REST, x);
    if (isnan(x) || __is_gamma_pole(x)) return NAN;
    if (__is_below(x, 8.5f)) {
        $T2 parts = __gamma_parts(x);
        T centre = exp(parts.x);
        return x < 1.5f ? centre / parts.y : centre * parts.y;
    }
    $T2 logarithm = __stirling(__min(__fabs(x), LARGE));
    bool reflected = as_$I(x) < 0;
    // 1 / gamma(-x) may underflow where the result does not, so it goes in as two square roots.
    T power = __wide_exp(logarithm * (reflected ? -0.5f : 1.0f));
    return reflected ? power * (-(T)M_PI / (x * sinpi(x))) * power : power;
}

#builtin componentwise @floats TINY=0x1p-30f/0x1p-60 WHOLE=0x1p23f/0x1p52
T lgamma(T x) {
    if (isnan(x)) return x;
    if (__is_gamma_pole(x)) return INFINITY;
    if (__is_below(x, TINY)) return -log(as_$T(__magnitude(x)));
    if (__is_below(x, 8.5f)) {
        $T2 parts = __gamma_parts(x);
        T steps = log(__fabs(parts.y));
        return x < 1.5f ? parts.x - steps : parts.x + steps;
    }
    if (!__is_below(x, WHOLE)) return (x - 0.5f) * (log(x) - 1.0f);
    T size = __stirling(__fabs(x)).x;
    return as_$I(x) < 0 ? -log(__fabs(x * sinpi(x)) * (T)M_1_PI) - size : size;
}

// The sign is 0 at zero and at the negative whole numbers, as section 7.5.1 asks.
#builtin componentwise @floats WHOLE=0x1p23f/0x1p52
T lgamma_r(T x, generic int *sign) {
    bool negative = as_$I(x) < 0 && __is_below(x, WHOLE) && ((I)__trunc(x) & 1) == 0;
    *sign = __is_gamma_pole(x) && isfinite(x) ? 0 : negative ? -1 : 1;
    return lgamma(x);
}
