// What the maths functions share. All of them keep three rules:
//
// - Infinities and NaNs are recognised on their bits, since drivers may assume that there are none.
// - A product whose rounding matters is assigned to a variable, since only one expression is contracted.
// - No step needs a subnormal float, since devices may flush them.
//
// A "wide" number is a vector of two that stands for the sum of its lanes, the second much the smaller.
// Where a comment has a figure for one type only, it is for float.

// The bits of |x|, which order as the magnitudes do, with NaNs above infinity.
#builtin @floats
U __magnitude(T x) { return as_$U(x) & ~SIGN; }

// |x| < limit; false for a NaN.
#builtin @floats
bool __is_below(T x, T limit) { return __magnitude(x) < as_$U(limit); }

#builtin @floats
bool __is_zero(T x) { return __magnitude(x) == 0u; }

// Neither zero, infinite nor a NaN.
#builtin @floats
bool __is_ordinary(T x) { return __magnitude(x) - 1u < as_$U((T)INFINITY) - 1u; }

// Less than zero, or a NaN.
#builtin @floats
bool __is_negative_or_nan(T x) { return as_$U(x) > as_$U((T)INFINITY) && !__is_zero(x); }

// Negates x if the top bit of `sign` is set.
#builtin @floats
T __flip(T x, U sign) { return as_$T(as_$U(x) ^ (sign & SIGN)); }

// 2^k for k in [1 - BIAS, BIAS].
#builtin @floats
T __$T_two_to(int k) { return as_$T((U)(k + BIAS) << FRACTION); }

// The low FRACTION - 1 bits of a whole number that has no others, more cheaply than by conversion.
#builtin @floats LARGE=0x1.8p23f/0x1.8p52
U __low_bits(T whole) { return as_$U(whole + LARGE); }

// The bits of an ordinary |x| as if exponents had no lower limit: subnormals give a field below 1.
#builtin @floats FIELD=8u/11u
I __normal_bits(T x) {
    U bits = __magnitude(x);
    uint shift = __max((uint)__clz(bits), FIELD) - FIELD;
    return (I)((bits << shift) - ((U)shift << FRACTION));
}

// An ordinary |x| is __significand(x) 2^(__exponent(x) - FRACTION), with the leading bit at FRACTION.
#builtin @floats
int __exponent(T x) { return (int)(__normal_bits(x) >> FRACTION) - BIAS; }

#builtin @floats LEAD=0x800000u/0x10000000000000ul
U __significand(T x) { return ((U)__normal_bits(x) & (LEAD - 1u)) | LEAD; }

// An ordinary |x| scaled into [1, 2). The leading bit falls on one that the bits of 1 have.
#builtin @floats
T __mantissa(T x) { return as_$T(__significand(x) | as_$U((T)1)); }

// The number nearest to bits 2^(exponent + 1 - BITS), ties to even. The top bit must be set.
#builtin @floats FIELD=8/11
T __compose(U bits, int exponent) {
    if (exponent > BIAS) return INFINITY;
    if (exponent < -BIAS - FRACTION) return 0.0f;
    uint lost = (uint)__max(1 - BIAS - exponent, 0);
    U kept = (bits >> FIELD) >> lost;
    U rest = bits << (FRACTION + 1u - lost);
    uint up = (rest | (kept & 1u)) > SIGN ? 1u : 0u;
    // The leading bit, and any carry from rounding, add to the exponent field.
    return as_$T(((U)__max(exponent + (BIAS - 1), 0) << FRACTION) + kept + up);
}

// a b + c where the two nearly cancel, without the product's rounding error. Unfused, the factors
// are cut into halves, whose products are exact, but for the last bit of a double's smallest.
#builtin @floats UPPER=0xfffff000u/0xfffffffff8000000ul
T __residual(T a, T b, T c) {
    if (__fused_mad()) return __mad(a, b, c);
    T a_high = as_$T(as_$U(a) & UPPER), a_low = a - a_high;
    T b_high = as_$T(as_$U(b) & UPPER), b_low = b - b_high;
    T sum = __mad(a_high, b_high, c);
    sum = __mad(a_high, b_low, sum);
    sum = __mad(a_low, b_high, sum);
    return __mad(a_low, b_low, sum);
}

// a + b exactly, where a is zero or has at least b's exponent.
#builtin @floats
$T2 __wide_sum(T a, T b) {
    T sum = a + b;
    return ($T2)(sum, b - (sum - a));
}

#builtin @floats
$T2 __wide_product($T2 a, T b) {
    T product = a.x * b;
    return ($T2)(product, __mad(a.y, b, __residual(a.x, b, -product)));
}

// a / b to half an ULP or so, where the device's own may be 2.5 out. Both must be of moderate size.
#builtin
float __fine_quotient(float a, float b) {
    float inverse = 1.0f / b;
    float quotient = a * inverse;
    return __mad(__residual(-quotient, b, a), inverse, quotient);
}

// Likewise the square root of zero or of a number of moderate size.
#builtin
float __fine_sqrt(float x) { return __fine_root(x, __rsqrt(__max(x, 0x1p-100f))); }

// The square root of x, from an estimate of its inverse.
#builtin
float __fine_root(float x, float inverse) {
    float root = x * inverse;
    return __mad(__residual(-root, root, x), 0.5f * inverse, root);
}

// For doubles, both are correctly rounded as they are.
#builtin
double __fine_quotient(double a, double b) { return a / b; }

#builtin
double __fine_sqrt(double x) { return __sqrt(x); }

// A polynomial from its coefficients, highest first. The loop is unrolled unless doubles are in software.
#builtin
double __horner(double v, constant double *coefficients, int count) {
    double p = coefficients[0];
    for (int i = 1; i < count; i++) p = __mad(p, v, coefficients[i]);
    return p;
}
