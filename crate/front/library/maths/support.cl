// What the maths functions share. Three habits run through all of them:
//
// - Infinities and NaNs are recognised on their bits, since drivers may assume that there are none.
// - A value whose rounding matters is pinned before it meets the terms that cancel it. So is an
//   argument, if fusing it with the caller's product could put the result out of range.
// - No step needs a subnormal, since devices may flush them.
//
// A "wide" number is a float2 that stands for the sum of its lanes, the second much the smaller.

// The bits of |x|, which order as the magnitudes do, with NaNs above infinity.
#builtin
uint __magnitude(float x) { return as_uint(x) & 0x7fffffffu; }

// |x| < limit; false for a NaN.
#builtin
bool __is_below(float x, float limit) { return __magnitude(x) < as_uint(limit); }

#builtin
bool __is_zero(float x) { return __magnitude(x) == 0u; }

// Neither zero, infinite nor a NaN.
#builtin
bool __is_ordinary(float x) { return __magnitude(x) - 1u < 0x7f7fffffu; }

// Less than zero, or a NaN.
#builtin
bool __is_negative_or_nan(float x) { return as_uint(x) > 0x7f800000u && !__is_zero(x); }

// Negates x if the top bit of `sign` is set.
#builtin
float __flip(float x, uint sign) { return as_float(as_uint(x) ^ (sign & 0x80000000u)); }

// 2^k for k in [-126, 127].
#builtin
float __two_to(int k) { return as_float((uint)(k + 127) << 23); }

// The low 22 bits of a whole number below 2^22 in magnitude, more cheaply than by conversion.
#builtin
uint __low_bits(float whole) { return as_uint(whole + 0x1.8p23f); }

// The bits of an ordinary |x| as if exponents had no lower limit: subnormals give a field below 1.
#builtin
int __normal_bits(float x) {
    uint bits = __magnitude(x);
    uint shift = __max(__clz(bits), 8u) - 8u;
    return (int)((bits << shift) - (shift << 23));
}

// An ordinary |x| is __significand(x) 2^(__exponent(x) - 23), with the significand in [2^23, 2^24).
#builtin
int __exponent(float x) { return (__normal_bits(x) >> 23) - 127; }

#builtin
uint __significand(float x) { return ((uint)__normal_bits(x) & 0x7fffffu) | 0x800000u; }

// An ordinary |x| scaled into [1, 2).
#builtin
float __mantissa(float x) { return as_float(__significand(x) | 0x3f800000u); }

// The float nearest to bits 2^(exponent - 31), ties to even. The top bit must be set.
#builtin
float __compose(uint bits, int exponent) {
    if (exponent > 127) return INFINITY;
    if (exponent < -150) return 0.0f;
    uint lost = (uint)__max(-126 - exponent, 0);
    uint kept = (bits >> 8) >> lost;
    uint rest = bits << (24u - lost);
    uint up = (rest | (kept & 1u)) > 0x80000000u ? 1u : 0u;
    // The leading bit, and any carry from rounding, add to the exponent field.
    return as_float(((uint)__max(exponent + 126, 0) << 23) + kept + up);
}

// a b + c where the two nearly cancel, without the product's rounding error. Unfused, the factors
// are cut into halves of 12 bits, whose products are exact.
#builtin
float __residual(float a, float b, float c) {
    if (__fused_mad()) return __mad(a, b, c);
    float a_high = as_float(as_uint(a) & 0xfffff000u), a_low = __pin(__pin(a) - a_high);
    float b_high = as_float(as_uint(b) & 0xfffff000u), b_low = __pin(__pin(b) - b_high);
    float sum = __pin(__mad(a_high, b_high, __pin(c)));
    sum = __pin(__mad(a_high, b_low, sum));
    sum = __pin(__mad(a_low, b_high, sum));
    return __pin(__mad(a_low, b_low, sum));
}

// a + b exactly, where a is zero or has at least b's exponent.
#builtin
float2 __wide_sum(float a, float b) {
    a = __pin(a);
    b = __pin(b);
    float sum = __pin(a + b);
    return (float2)(sum, __pin(b - __pin(sum - a)));
}

#builtin
float2 __wide_product(float2 a, float b) {
    float product = __pin(a.x * b);
    return (float2)(product, __mad(a.y, b, __residual(a.x, b, -product)));
}

// a / b to half an ULP or so, where the device's own may be 2.5 out. Both must be of moderate size.
#builtin
float __fine_quotient(float a, float b) {
    float inverse = 1.0f / b;
    float quotient = __pin(a * inverse);
    return __mad(__residual(-quotient, b, a), inverse, quotient);
}

// Likewise the square root of zero or of a number of moderate size.
#builtin
float __fine_sqrt(float x) {
    float inverse = __rsqrt(__max(x, 0x1p-100f));
    float root = __pin(x * inverse);
    return __mad(__residual(-root, root, x), 0.5f * inverse, root);
}
