// The native_ functions are the device's own. Most half_ functions take the full versions: a device's
// sine and logarithm miss even 8192 ULP near their zeros, and its exponential may lose a NaN.

#builtin componentwise F=sin,cos,tan,exp2,log2,rsqrt
float native_$F(float x) { return __$F(x); }

#builtin componentwise
float native_sqrt(float x) { return __native_sqrt(x); }

#builtin componentwise
float native_exp(float x) { return __exp2(x * M_LOG2E_F); }

#builtin componentwise
float native_exp10(float x) { return __exp2(x * (M_LN10_F * M_LOG2E_F)); }

#builtin componentwise
float native_log(float x) { return __log2(x) * M_LN2_F; }

#builtin componentwise
float native_log10(float x) { return __log2(x) * (M_LN2_F * M_LOG10E_F); }

#builtin componentwise
float native_powr(float x, float y) { return __exp2(y * __log2(x)); }

#builtin componentwise
float native_divide(float x, float y) { return x / y; }

#builtin componentwise
float native_recip(float x) { return 1.0f / x; }

#builtin componentwise F=recip,sqrt,rsqrt
float half_$F(float x) { return native_$F(x); }

#builtin componentwise F=sin,cos,tan,exp,exp2,exp10,log,log2,log10
float half_$F(float x) { return F(x); }

#builtin componentwise
float half_powr(float x, float y) { return powr(x, y); }

// Devices multiply by the reciprocal, which for the largest divisors is subnormal.
#builtin componentwise
float half_divide(float x, float y) {
    float scale = __is_below(y, 0x1p126f) ? 1.0f : 0.25f;
    return x * scale / (y * scale);
}
