// Arithmetic on half is done in float and rounded. A float has over twice a half's digits, so rounding
// twice does no harm.

// Names the routines that `crate/passes/src/lower/emulation` may call, so that they are compiled.
#builtin
void __half_routines(half x) {
    __half_to_float(x), __half_from_float(0), __half_divide(x, x), __half_sqrt(x);
}

#builtin
float __half_to_float(half x) { return __from_half(as_ushort(x)); }

#builtin
half __half_from_float(float x) { return as_half(__to_half(x)); }

// A half's quotient and root must be correctly rounded, for which the device's own are too rough.
#builtin
half __half_divide(half x, half y) {
    float a = x, b = y;
    return __is_ordinary(a) & __is_ordinary(b) ? __fine_quotient(a, b) : a / b;
}

#builtin
half __half_sqrt(half x) {
    float a = x;
    return __is_negative_or_nan(a) ? NAN : __is_ordinary(a) ? __fine_sqrt(a) : a;
}
