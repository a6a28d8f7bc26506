// Graphics interfaces ask no more of a double's division and roots than of a float's. These build them
// on the device's fused multiply-add, from a float's estimate. Operands near the ends of the range,
// where a step might underflow, are left to the software.

// From 2^-400 to 2^400.
#builtin
bool __is_moderate(double x) { return __field(x) - 623u < 800u; }

// The first 21 bits of x's significand, as a float from 1 to 2.
#builtin
float __leading(double x) { return as_float((__top(x) << 3 & 0x7fffffu) | 0x3f800000u); }

// The first 21 bits of a positive float, times 2^k.
#builtin
double __estimate(float x, int k) { return as_double((ulong)((as_uint(x) >> 3) + ((896 + k) << 20)) << 32); }

// Markstein's method: with a correctly rounded reciprocal, one correction gives the correctly rounded
// quotient. Newton's method reaches that reciprocal unless the divisor's significand is all ones.
#builtin
double __refined_divide(double x, double y) {
    if (!((__is_moderate(x) | __is_zero(x)) & __is_moderate(y) & (uint)as_ulong(y) != ~0u))
        return __soft_divide(x, y);
    double inverse = __flip(__estimate(1.0f / __leading(y), 1023 - (int)__field(y)), as_ulong(y));
    double error = __mad(-y, inverse, 1.0);
    inverse = __mad(inverse, __mad(error, error, error), inverse);
    inverse = __mad(inverse, __mad(-y, inverse, 1.0), inverse);
    double quotient = x * inverse;
    return __is_zero(x) ? quotient : __mad(__mad(-y, quotient, x), inverse, quotient);
}

// For a positive normal x, to within an ULP.
#builtin
double __inverse_root(double x) {
    int exponent = (int)__field(x) - 1023;
    double inverse = __estimate(__rsqrt(__leading(x) * (exponent & 1 ? 2.0f : 1.0f)), -(exponent >> 1));
    double error = __mad(x * inverse, -inverse, 1.0);
    return __mad(inverse * error, __mad(error, 0.375, 0.5), inverse);
}

#builtin
double __refined_rsqrt(double x) {
    if ((__top(x) >> 20) - 1u < 0x7feu) return __inverse_root(x);
    if (__is_negative_or_nan(x)) return NAN;
    if (!__is_ordinary(x)) return __is_zero(x) ? copysign(INFINITY, x) : 0.0;
    return __inverse_root(as_double(__normal_bits(x) + (64l << 52))) * 0x1p32;
}

// The root is correctly rounded when x lies between its products with its two neighbours.
#builtin
double __refined_sqrt(double x) {
    if (!__is_moderate(x) | signbit(x)) return __soft_sqrt(x);
    double inverse = __inverse_root(x), root = x * inverse;
    root = __mad(__mad(-root, root, x), 0.5 * inverse, root);
    double below = as_double(as_ulong(root) - 1u), above = as_double(as_ulong(root) + 1u);
    return __mad(-root, above, x) > 0.0 ? above : __mad(-root, below, x) > 0.0 ? root : below;
}
