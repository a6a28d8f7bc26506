// Written by scripts/coefficients.py. Change that script, not this file.

// log(2) as a sum whose first term has 15 bits.
#builtin
float2 __ln2(void) {
    return (float2)(0x1.62e4p-1f, 0x1.7f7d1cp-20f);
}

// log10(2) as a sum whose first term has 15 bits.
#builtin
float2 __log10_2(void) {
    return (float2)(0x1.344p-2f, 0x1.3509f8p-18f);
}

// pi/2 as a sum whose first term has 24 bits.
#builtin
float2 __half_pi(void) {
    return (float2)(0x1.921fb6p+0f, -0x1.777a5cp-25f);
}

// x - k pi/2 for a whole k, where __mad rounds once.
#builtin
float __minus_half_pis_fused(float x, float k) {
    x = __pin(__mad(k, -0x1.921fb6p+0f, x));
    x = __pin(__mad(k, 0x1.777a5cp-25f, x));
    return __mad(k, 0x1.ee59dap-50f, x);
}

// x - k pi/2 for a whole k, below 2^13 so that the products are exact.
#builtin
float __minus_half_pis_unfused(float x, float k) {
    x = __pin(__mad(k, -0x1.92p+0f, x));
    x = __pin(__mad(k, -0x1.fb4p-12f, x));
    x = __pin(__mad(k, -0x1.444p-24f, x));
    x = __pin(__mad(k, -0x1.68cp-39f, x));
    return __mad(k, -0x1.1a6264p-54f, x);
}

// The 32 bits of 1/pi that end 32 i places after the point.
#builtin
uint __inverse_pi_word(uint i) {
    uint word = 0u;
    word = i == 1u ? 0x517cc1b7u : word;
    word = i == 2u ? 0x27220a94u : word;
    word = i == 3u ? 0xfe13abe8u : word;
    word = i == 4u ? 0xfa9a6ee0u : word;
    word = i == 5u ? 0x6db14accu : word;
    word = i == 6u ? 0x9e21c820u : word;
    word = i == 7u ? 0xff28b1d5u : word;
    return word;
}

// sin(x) = x + x v P(v), where v = x x, for v in [0, 0.642]. Relative error 9.5e-09.
#builtin
float __sin_polynomial(float v) {
    float p = -0x1.98fd4ap-13f;
    p = __mad(p, v, 0x1.11066ap-7f);
    return __mad(p, v, -0x1.555544p-3f);
}

// cos(x) = 1 + v P(v), where v = x x, for v in [0, 0.642]. Relative error 2.5e-09.
#builtin
float __cos_polynomial(float v) {
    float p = 0x1.98cd44p-16f;
    p = __mad(p, v, -0x1.6c06b4p-10f);
    p = __mad(p, v, 0x1.55553ap-5f);
    return __mad(p, v, -0x1p-1f);
}

// tan(x) = x + x v P(v), where v = x x, for v in [0, 0.642]. Relative error 2.5e-08.
#builtin
float __tan_polynomial(float v) {
    float p = 0x1.414058p-7f;
    p = __mad(p, v, 0x1.3c13dep-9f);
    p = __mad(p, v, 0x1.97823p-6f);
    p = __mad(p, v, 0x1.b487b2p-5f);
    p = __mad(p, v, 0x1.11359p-3f);
    return __mad(p, v, 0x1.5554b8p-2f);
}

// asin(x) = x + x v P(v), where v = x x, for v in [0, 0.25]. Relative error 5.8e-09.
#builtin
float __asin_polynomial(float v) {
    float p = 0x1.596d26p-5f;
    p = __mad(p, v, 0x1.8c283ap-6f);
    p = __mad(p, v, 0x1.747e4cp-5f);
    p = __mad(p, v, 0x1.3301e4p-4f);
    return __mad(p, v, 0x1.5555c8p-3f);
}

// atan(x) = x + x v P(v), where v = x x, for v in [0, 1]. Relative error 1.9e-08.
#builtin
float __atan_polynomial(float v) {
    float p = 0x1.7ed35cp-9f;
    p = __mad(p, v, -0x1.0c2caap-6f);
    p = __mad(p, v, 0x1.61fe52p-5f);
    p = __mad(p, v, -0x1.3556eap-4f);
    p = __mad(p, v, 0x1.b4e142p-4f);
    p = __mad(p, v, -0x1.230adep-3f);
    p = __mad(p, v, 0x1.9978f4p-3f);
    return __mad(p, v, -0x1.5554dcp-2f);
}

// sinh(x) = x + x v P(v), where v = x x, for v in [0, 1]. Relative error 2.6e-08.
#builtin
float __sinh_polynomial(float v) {
    float p = 0x1.ab3c62p-13f;
    p = __mad(p, v, 0x1.10f77cp-7f);
    return __mad(p, v, 0x1.555598p-3f);
}

// tanh(x) = x + x v P(v), where v = x x, for v in [0, 0.391]. Relative error 8.7e-09.
#builtin
float __tanh_polynomial(float v) {
    float p = -0x1.75e1e8p-8f;
    p = __mad(p, v, 0x1.5226a2p-6f);
    p = __mad(p, v, -0x1.b83c5ap-5f);
    p = __mad(p, v, 0x1.110726p-3f);
    return __mad(p, v, -0x1.555532p-2f);
}

// atanh(x) = x + x v P(v), where v = x x, for v in [0, 0.0296]. Relative error 1.1e-09.
#builtin
float __atanh_polynomial(float v) {
    float p = 0x1.31f26ep-3f;
    p = __mad(p, v, 0x1.995e36p-3f);
    return __mad(p, v, 0x1.55557ap-2f);
}

// exp(v) - 1 = v + v v P(v), for v in [-0.35, 0.35]. Relative error 1.8e-08.
#builtin
float __exp_polynomial(float v) {
    float p = 0x1.6beb28p-10f;
    p = __mad(p, v, 0x1.122dp-7f);
    p = __mad(p, v, 0x1.55568p-5f);
    p = __mad(p, v, 0x1.5554aap-3f);
    return __mad(p, v, 0x1.fffffep-2f);
}

// log(1 + v) = v + v v P(v), for v in [-0.293, 0.414]. Relative error 3.5e-08.
#builtin
float __log_polynomial(float v) {
    float p = 0x1.65c7bep-4f;
    p = __mad(p, v, -0x1.25049cp-3f);
    p = __mad(p, v, 0x1.318514p-3f);
    p = __mad(p, v, -0x1.535d2ep-3f);
    p = __mad(p, v, 0x1.98d2c2p-3f);
    p = __mad(p, v, -0x1.00049ap-2f);
    p = __mad(p, v, 0x1.5556f4p-2f);
    return __mad(p, v, -0x1.fffffap-2f);
}

// erf(x) = x P(v), where v = x x, for v in [0, 1]. Relative error 6.8e-08.
#builtin
float __erf_polynomial(float v) {
    float p = 0x1.496a28p-14f;
    p = __mad(p, v, -0x1.a3f6fap-11f);
    p = __mad(p, v, 0x1.5405bp-8f);
    p = __mad(p, v, -0x1.b7f90cp-6f);
    p = __mad(p, v, 0x1.ce2cf8p-4f);
    p = __mad(p, v, -0x1.81273ep-2f);
    return __mad(p, v, 0x1.20dd74p+0f);
}

// erfc(x) = exp(-x x) t P(v), where t = 2 / (2 + x) = v + 1/2, for v in [-0.34, 0.3]. Relative error 3.8e-08.
#builtin
float __erfc_polynomial(float v) {
    float p = -0x1.ef2decp-5f;
    p = __mad(p, v, 0x1.a53888p-5f);
    p = __mad(p, v, 0x1.899b6ep-4f);
    p = __mad(p, v, -0x1.a816d8p-4f);
    p = __mad(p, v, -0x1.602b82p-3f);
    p = __mad(p, v, 0x1.2a87a8p-3f);
    p = __mad(p, v, 0x1.1e2dacp-1f);
    p = __mad(p, v, 0x1.5fd386p-1f);
    return __mad(p, v, 0x1.058672p-1f);
}

// lgamma(2 + v) = v P(v), for v in [-0.5, 0.5]. Relative error 4.8e-08.
#builtin
float __lgamma_polynomial(float v) {
    float p = -0x1.1af516p-12f;
    p = __mad(p, v, 0x1.2ac01ep-11f);
    p = __mad(p, v, -0x1.34c3b6p-10f);
    p = __mad(p, v, 0x1.795d1ep-9f);
    p = __mad(p, v, -0x1.e42476p-8f);
    p = __mad(p, v, 0x1.51357ep-6f);
    p = __mad(p, v, -0x1.13dfecp-4f);
    p = __mad(p, v, 0x1.4a34ccp-2f);
    return __mad(p, v, 0x1.b0ee6p-2f);
}
