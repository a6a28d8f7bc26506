// The functions of half that are not simply those of float (`through_float.cl`).

#builtin componentwise F=fabs,sqrt,rsqrt
half $F(half x) { return __$F(x); }

// A conversion to float may lose the sign of a NaN.
#builtin componentwise
half copysign(half x, half y) { return as_half((ushort)((as_ushort(x) & 0x7fff) | (as_ushort(y) & 0x8000))); }

#builtin componentwise
half mad(half a, half b, half c) { return __mad(a, b, c); }

// The product is exact in a float. An inexact sum takes the odd one of its two neighbours, which no
// later rounding can mistake for a tie.
#builtin componentwise
half fma(half a, half b, half c) {
    float product = (float)a * (float)b, addend = c;
    bool first = __magnitude(product) > __magnitude(addend);
    float2 sum = __wide_sum(first ? product : addend, first ? addend : product);
    if (!isfinite(sum.x) || __is_zero(sum.y)) return sum.x;
    return as_float((as_uint(sum.x) - ((as_uint(sum.x) ^ as_uint(sum.y)) >> 31)) | 1u);
}

#builtin componentwise
half nan(ushort code) { return as_half((ushort)(0x7e00 | (code & 0x1ff))); }

// The float's step shows the way.
#builtin componentwise
half nextafter(half x, half y) {
    float from = x, next = nextafter(from, (float)y);
    if (isnan(next) || __magnitude(next) == __magnitude(from)) return next;
    int size = (as_ushort(x) & 0x7fff) + (__magnitude(next) > __magnitude(from) ? 1 : -1);
    return as_half((ushort)(size | (as_uint(next) >> 31 << 15)));
}
