// Correctly rounded division and square roots of floats, where the device's own are approximate.
//
// With a fused multiply-add, the device's estimate is corrected by its exact residual. That needs
// operands of moderate size, so that no step overflows or underflows, and others are scaled first. Devices
// that do not fuse have the residual taken in integers.

// Names the routines that `crate/passes/src/lower/emulation` may call, so that they are compiled.
#builtin
void __float_routines(float x) { __float_divide(x, x), __float_sqrt(x); }

// One step of Newton's method refines the reciprocal, and Markstein's step then rounds the quotient.
// The result has the quotient, and then the reciprocal.
#builtin
float2 __fused_divide(float x, float y) {
    float inverse = 1.0f / y;
    inverse = __mad(__mad(-y, inverse, 1.0f), inverse, inverse);
    float quotient = x * inverse;
    return (float2)(__mad(__mad(-y, quotient, x), inverse, quotient), inverse);
}

// Zeros, infinities and overflow all leave a quotient that is zero or a NaN, which fails the test.
#builtin
float __float_divide(float x, float y) {
    if (!__fused_mad()) return __divide_in_integers(x, y);
    float2 found = __fused_divide(x, y);
    float quotient = found.x, inverse = found.y;
    if ((__min(__fabs(x), __fabs(inverse)) > 0x1p-100f) & (__fabs(quotient) > 0x1p-100f)) return quotient;
    return __divide_scaled(x, y);
}

// A normal float scaled into [1, 2), with its sign.
#builtin
float __signed_mantissa(float x) { return as_float((as_uint(x) & 0x807fffffu) | as_uint(1.0f)); }

// A driver inlines this into every division, so it is kept short. 2^scale may be beyond a float's range, so it is
// applied as two factors. The first is zero only where the quotient underflows to zero anyway.
#builtin
float __divide_scaled(float x, float y) {
    if (!(isnormal(x) & isnormal(y))) return half_divide(x, y);
    int scale = (int)(__magnitude(x) >> 23) - (int)(__magnitude(y) >> 23), first = scale >> 1;
    float quotient = __fused_divide(__signed_mantissa(x), __signed_mantissa(y)).x;
    return quotient * __float_two_to(first) * __float_two_to(scale - first);
}

// The 24 bits of a normal float's significand.
#builtin
int __normal_significand(float x) { return (as_int(x) & 0x7fffff) | 0x800000; }

// The residual of an estimate is small, so it is exact although the products wrap. A quotient is never
// halfway between two floats.
#builtin
float __divide_in_integers(float x, float y) {
    if (!(isnormal(x) & isnormal(y))) return half_divide(x, y);
    int dividend = __normal_significand(x), divisor = __normal_significand(y);
    int is_smaller = dividend < divisor;
    dividend <<= is_smaller;
    float inverse = 1.0f / (float)divisor;
    int quotient = (int)((float)dividend * 0x1p23f * inverse);
    quotient += (int)__floor((float)((dividend << 23) - quotient * divisor) * inverse);
    quotient += 2 * ((dividend << 23) - quotient * divisor) > divisor;

    // The quotient's leading bit adds one to the exponent field.
    int field = (int)(__magnitude(x) >> 23) - (int)(__magnitude(y) >> 23) + 126 - is_smaller;
    float size = field > 253 ? INFINITY : as_float((__max(field, 0) << 23) + quotient);
    if (field < 0) size *= __float_two_to(__max(field, -32));
    return __flip(size, as_uint(x) ^ as_uint(y));
}

#builtin
float __float_sqrt(float x) {
    if (!__fused_mad()) return __sqrt_in_integers(x);
    if (as_uint(x) - as_uint(0x1p-100f) < as_uint(INFINITY) - as_uint(0x1p-100f)) return __fine_root(x, __rsqrt(x));
    bool is_small = as_uint(x) - as_uint(FLT_MIN) < as_uint(0x1p-100f);
    float raised = x * 0x1p64f;
    return is_small ? __fine_root(raised, __rsqrt(raised)) * 0x1p-32f : __native_sqrt(x);
}

// The radicand's significand is doubled if its exponent is odd. A root rounds up exactly when its
// residual exceeds it.
#builtin
float __sqrt_in_integers(float x) {
    if (!isnormal(x) | signbit(x)) return __native_sqrt(x);
    int field = as_int(x) >> 23;
    int radicand = __normal_significand(x) << (~field & 1);
    float inverse = __rsqrt((float)radicand * 0x1p23f);
    int root = (int)((float)radicand * 0x1p23f * inverse);
    root += (int)__floor((float)((radicand << 23) - root * root) * (0.5f * inverse));
    root += (radicand << 23) - root * root > root;
    return as_float(((field + 125) >> 1 << 23) + root);
}
