// Written by scripts/coefficients.py. Change that script, not this file.

// log(2) as a sum whose first term has 15 bits.
#builtin
float2 __float_ln2(void) {
    return (float2)(0x1.62e4p-1f, 0x1.7f7d1cp-20f);
}

// log(2) as a sum whose first term has 41 bits.
#builtin
double2 __double_ln2(void) {
    return (double2)(0x1.62e42fefa4p-1, -0x1.8432a1b0e2634p-43);
}

// log10(2) as a sum whose first term has 15 bits.
#builtin
float2 __float_log10_2(void) {
    return (float2)(0x1.344p-2f, 0x1.3509f8p-18f);
}

// log10(2) as a sum whose first term has 41 bits.
#builtin
double2 __double_log10_2(void) {
    return (double2)(0x1.34413509f8p-2, -0x1.80433b83b532ap-44);
}

// pi/2 as a sum whose first term has 24 bits.
#builtin
float2 __float_half_pi(void) {
    return (float2)(0x1.921fb6p+0f, -0x1.777a5cp-25f);
}

// pi/2 as a sum whose first term has 53 bits.
#builtin
double2 __double_half_pi(void) {
    return (double2)(0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54);
}

// x - k pi/2 for a whole k, where __mad rounds once.
#builtin
float __minus_half_pis_fused(float x, float k) {
    x = __mad(k, -0x1.921fb6p+0f, x);
    x = __mad(k, 0x1.777a5cp-25f, x);
    return __mad(k, 0x1.ee59dap-50f, x);
}

// x - k pi/2 for a whole k, where __mad rounds once.
#builtin
double __minus_half_pis_fused(double x, double k) {
    x = __mad(k, -0x1.921fb54442d18p+0, x);
    x = __mad(k, -0x1.1a62633145c07p-54, x);
    return __mad(k, 0x1.f1976b7ed8fbcp-110, x);
}

// x - k pi/2 for a whole k, below 2^13 so that the products are exact.
#builtin
float __minus_half_pis_unfused(float x, float k) {
    x = __mad(k, -0x1.92p+0f, x);
    x = __mad(k, -0x1.fb4p-12f, x);
    x = __mad(k, -0x1.444p-24f, x);
    x = __mad(k, -0x1.68cp-39f, x);
    return __mad(k, -0x1.1a6264p-54f, x);
}

// x - k pi/2 for a whole k, below 2^22 so that the products are exact.
#builtin
double __minus_half_pis_unfused(double x, double k) {
    x = __mad(k, -0x1.921fb544p+0, x);
    x = __mad(k, -0x1.0b4611a8p-34, x);
    x = __mad(k, 0x1.d9cceba4p-66, x);
    return __mad(k, -0x1.b839a252049c1p-104, x);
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

// The 64 bits of 1/pi that end 64 i places after the point.
#builtin
ulong __inverse_pi_word(ulong i) {
    ulong word = 0u;
    word = i == 1u ? 0x517cc1b727220a94ul : word;
    word = i == 2u ? 0xfe13abe8fa9a6ee0ul : word;
    word = i == 3u ? 0x6db14acc9e21c820ul : word;
    word = i == 4u ? 0xff28b1d5ef5de2b0ul : word;
    word = i == 5u ? 0xdb92371d2126e970ul : word;
    word = i == 6u ? 0x0324977504e8c90eul : word;
    word = i == 7u ? 0x7f0ef58e5894d39ful : word;
    word = i == 8u ? 0x74411afa975da242ul : word;
    word = i == 9u ? 0x74ce38135a2fbf20ul : word;
    word = i == 10u ? 0x9cc8eb1cc1a99cfaul : word;
    word = i == 11u ? 0x4e422fc5defc941dul : word;
    word = i == 12u ? 0x8ffc4bffef02cc07ul : word;
    word = i == 13u ? 0xf79788c5ad05368ful : word;
    word = i == 14u ? 0xb69b3f6793e584dbul : word;
    word = i == 15u ? 0xa7a31fb34f2ff516ul : word;
    word = i == 16u ? 0xba93dd63f5f2f8bdul : word;
    word = i == 17u ? 0x9e839cfbc5294975ul : word;
    word = i == 18u ? 0x35fdafd88fc6ae84ul : word;
    word = i == 19u ? 0x2b0198237e3db5d5ul : word;
    return word;
}

// sin(x) = x + x v P(v), where v = x x, for v in [0, 0.642]. Relative error 9.5e-09.
#builtin
float __sin_polynomial(float v) {
    float p = -0x1.98fd4ap-13f;
    p = __mad(p, v, 0x1.11066ap-7f);
    return __mad(p, v, -0x1.555544p-3f);
}

#builtin
constant double __sin_coefficients[] = {
    0x1.5d6ad55c002aap-33, -0x1.ae5ddc2d686c5p-26, 0x1.71de34c84e4b1p-19, -0x1.a01a019b48ba3p-13,
    0x1.111111110f242p-7, -0x1.5555555555545p-3
};

// sin(x) = x + x v P(v), where v = x x, for v in [0, 0.642]. Relative error 6.8e-18.
#builtin
double __sin_polynomial(double v) {
    return __horner(v, __sin_coefficients, 6);
}

// cos(x) = 1 + v P(v), where v = x x, for v in [0, 0.642]. Relative error 2.5e-09.
#builtin
float __cos_polynomial(float v) {
    float p = 0x1.98cd44p-16f;
    p = __mad(p, v, -0x1.6c06b4p-10f);
    p = __mad(p, v, 0x1.55553ap-5f);
    return __mad(p, v, -0x1p-1f);
}

#builtin
constant double __cos_coefficients[] = {
    -0x1.8f4a34b2463afp-37, 0x1.1ee914a8535dbp-29, -0x1.27e4f69ef368fp-22, 0x1.a01a019a5207ep-16,
    -0x1.6c16c16c130dep-10, 0x1.5555555555531p-5, -0x1p-1
};

// cos(x) = 1 + v P(v), where v = x x, for v in [0, 0.642]. Relative error 7.0e-18.
#builtin
double __cos_polynomial(double v) {
    return __horner(v, __cos_coefficients, 7);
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

#builtin
constant double __tan_coefficients[] = {
    0x1.8056165282f4p-16, -0x1.c0fd223825fa9p-15, 0x1.bb86766c16958p-14, -0x1.74a3134c7a132p-15,
    0x1.39a00bb240dfep-13, 0x1.c4dd2020b90bfp-13, 0x1.3926d9592ebp-11, 0x1.7d36f7e1ad34dp-10,
    0x1.d6dc42152aae1p-9, 0x1.226dfc39e13f8p-7, 0x1.664f4a75b21bdp-6, 0x1.ba1ba1b00becdp-5,
    0x1.111111111e297p-3, 0x1.5555555555497p-2
};

// tan(x) = x + x v P(v), where v = x x, for v in [0, 0.642]. Relative error 3.4e-17.
#builtin
double __tan_polynomial(double v) {
    return __horner(v, __tan_coefficients, 14);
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

#builtin
constant double __asin_coefficients[] = {
    0x1.056c884ec38b7p-5, -0x1.09d06c8f57da8p-6, 0x1.3ff2d2a3f5854p-6, 0x1.abd2381518242p-8,
    0x1.8ec2a23fa6f3cp-7, 0x1.c6fdd08087225p-7, 0x1.1c6be0d57497bp-6, 0x1.6e89f44f5c11ap-6,
    0x1.f1c72c3844b63p-6, 0x1.6db6db427cdc8p-5, 0x1.333333336e7c2p-4, 0x1.555555555539p-3
};

// asin(x) = x + x v P(v), where v = x x, for v in [0, 0.25]. Relative error 1.6e-17.
#builtin
double __asin_polynomial(double v) {
    return __horner(v, __asin_coefficients, 12);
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

#builtin
constant double __atan_coefficients[] = {
    0x1.bbc5bdbacc947p-17, -0x1.3f1cc28004a9ep-13, 0x1.b3dc7aa8260efp-11, -0x1.7a237b2ecae51p-9,
    0x1.d7a2f11e9e1b5p-8, -0x1.c77f88e2dd0c5p-7, 0x1.6833cc73543b5p-6, -0x1.e9f267c32cc65p-6,
    0x1.2c2bd4200d80dp-5, -0x1.59a2aebc31eap-5, 0x1.82da4f179a865p-5, -0x1.ae5e47a2fa243p-5,
    0x1.e1bb9bef3fba3p-5, -0x1.110e502fa2368p-4, 0x1.3b1366787805p-4, -0x1.745d11ab2e39ep-4,
    0x1.c71c717f9842bp-4, -0x1.249249237e35bp-3, 0x1.999999999554dp-3, -0x1.5555555555526p-2
};

// atan(x) = x + x v P(v), where v = x x, for v in [0, 1]. Relative error 3.1e-17.
#builtin
double __atan_polynomial(double v) {
    return __horner(v, __atan_coefficients, 20);
}

// sinh(x) = x + x v P(v), where v = x x, for v in [0, 1]. Relative error 2.6e-08.
#builtin
float __sinh_polynomial(float v) {
    float p = 0x1.ab3c62p-13f;
    p = __mad(p, v, 0x1.10f77cp-7f);
    return __mad(p, v, 0x1.555598p-3f);
}

#builtin
constant double __sinh_coefficients[] = {
    0x1.b4c7588e3d4b9p-41, 0x1.611a5624ddb7fp-33, 0x1.ae64671b05651p-26, 0x1.71de3a465b37cp-19,
    0x1.a01a01a02899bp-13, 0x1.11111111110a6p-7, 0x1.5555555555556p-3
};

// sinh(x) = x + x v P(v), where v = x x, for v in [0, 1]. Relative error 9.4e-18.
#builtin
double __sinh_polynomial(double v) {
    return __horner(v, __sinh_coefficients, 7);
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

#builtin
constant double __tanh_coefficients[] = {
    -0x1.0da7364a079bap-16, 0x1.43912955a7091p-14, -0x1.df557d8d4c20ep-13, 0x1.3366136d55ed1p-11,
    -0x1.7d68a34793687p-10, 0x1.d6cf28117378cp-9, -0x1.226e162c1027ep-7, 0x1.664f477adbe3cp-6,
    -0x1.ba1ba1b50652ap-5, 0x1.111111110accep-3, -0x1.55555555554ffp-2
};

// tanh(x) = x + x v P(v), where v = x x, for v in [0, 0.391]. Relative error 1.4e-17.
#builtin
double __tanh_polynomial(double v) {
    return __horner(v, __tanh_coefficients, 11);
}

// atanh(x) = x + x v P(v), where v = x x, for v in [0, 0.0296]. Relative error 1.1e-09.
#builtin
float __atanh_polynomial(float v) {
    float p = 0x1.31f26ep-3f;
    p = __mad(p, v, 0x1.995e36p-3f);
    return __mad(p, v, 0x1.55557ap-2f);
}

#builtin
constant double __atanh_coefficients[] = {
    0x1.eb5eb8a2a0cc6p-5, 0x1.de2a255ba367ep-5, 0x1.1120f013606d5p-4, 0x1.3b13613262149p-4,
    0x1.745d1837fbfdfp-4, 0x1.c71c71c574a61p-4, 0x1.2492492493097p-3, 0x1.9999999999995p-3
};

// atanh(x) = x + x v / 3 + x v v P(v), where v = x x, for v in [0, 0.0296]. Relative error 9.8e-21.
#builtin
double __atanh_polynomial(double v) {
    return __horner(v, __atanh_coefficients, 8);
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

#builtin
constant double __exp_coefficients[] = {
    0x1.1ee87439ab518p-29, 0x1.af636ea79fba4p-26, 0x1.27e53883beb93p-22, 0x1.71ddf5d9e19c5p-19,
    0x1.a01a0179927ebp-16, 0x1.a01a01b0c8b6dp-13, 0x1.6c16c16c1fb4cp-10, 0x1.111111110f4b5p-7,
    0x1.555555555553cp-5, 0x1.5555555555559p-3, 0x1p-1
};

// exp(v) - 1 = v + v v P(v), for v in [-0.35, 0.35]. Relative error 1.3e-18.
#builtin
double __exp_polynomial(double v) {
    return __horner(v, __exp_coefficients, 11);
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

#builtin
constant double __log_coefficients[] = {
    -0x1.8d05d336c3339p-6, 0x1.d2e069ef1fd38p-5, -0x1.016e02b516937p-4, 0x1.bbf3dd4f8e66ap-5,
    -0x1.b421f650be50ap-5, 0x1.dc7678ff87cf6p-5, -0x1.00d2e97a96cddp-4, 0x1.116cf5ca8bbf8p-4,
    -0x1.24893707aabebp-4, 0x1.3b0d30dee68cdp-4, -0x1.5555738c15ebp-4, 0x1.745d5cd425d8bp-4,
    -0x1.99999af1dda21p-4, 0x1.c71c700bd31f6p-4, -0x1.fffffff06abedp-4, 0x1.24924927b1d8ep-3,
    -0x1.5555555573435p-3, 0x1.9999999994059p-3, -0x1.ffffffffffd4bp-3, 0x1.5555555555571p-2, -0x1p-1
};

// log(1 + v) = v + v v P(v), for v in [-0.293, 0.414]. Relative error 1.1e-17.
#builtin
double __log_polynomial(double v) {
    return __horner(v, __log_coefficients, 21);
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

#builtin
constant double __erf_coefficients[] = {
    -0x1.abae42f0b2a13p-31, 0x1.d71b0c3c1d9p-27, -0x1.5c072663115fap-23, 0x1.b97fd3bbbb2ecp-20,
    -0x1.f4ca4d6b652fap-17, 0x1.f9a2baa8ae20cp-14, -0x1.c02db03dd2e37p-11, 0x1.565bccf92b0c6p-8,
    -0x1.b82ce311fa928p-6, 0x1.ce2f21a040d15p-4, -0x1.812746b0379bdp-2, 0x1.20dd750429b6dp+0
};

// erf(x) = x P(v), where v = x x, for v in [0, 1]. Relative error 3.5e-17.
#builtin
double __erf_polynomial(double v) {
    return __horner(v, __erf_coefficients, 12);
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

#builtin
constant double __erfc_coefficients[] = {
    0x1.561d16d9e8fccp-5, 0x1.4ebc755d4445fp-3, 0x1.da8480a284153p-5, -0x1.12e39c4071c54p-3,
    -0x1.2828eb3d38f7cp-8, 0x1.3510ee8350dfp-4, -0x1.daaf7afe7dc62p-5, -0x1.4bdbb4ebe348ep-7,
    0x1.0d8cadc55299ap-4, -0x1.6b996084ef265p-5, -0x1.1e569868be79ap-5, 0x1.2ef87d1bf40cp-4,
    -0x1.20590b6d511cap-7, -0x1.5ba430896f144p-4, 0x1.b6fc00cc23a36p-5, 0x1.9517bb5ecd086p-4,
    -0x1.a89eb0039dadbp-4, -0x1.606e415523245p-3, 0x1.2a88e610853afp-3, 0x1.1e2deea6b117cp-1,
    0x1.5fd386754efecp-1, 0x1.058671b52c776p-1
};

// erfc(x) = exp(-x x) t P(v), where t = 2 / (2 + x) = v + 1/2, for v in [-0.433, 0.3]. Relative error 7.3e-17.
#builtin
double __erfc_polynomial(double v) {
    return __horner(v, __erfc_coefficients, 22);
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

#builtin
constant double __lgamma_coefficients[] = {
    0x1.3fa8bc83418fap-22, -0x1.37b695b903d4p-21, 0x1.e32193db05deep-21, -0x1.090e8dd65b398p-19,
    0x1.26d81c783fd27p-18, -0x1.3d4b18a2346c2p-17, 0x1.57fe0d116c40dp-16, -0x1.78d910d5054fbp-15,
    0x1.a1282785f6101p-14, -0x1.d3fd69d957301p-13, 0x1.0b36ae819ae8ap-11, -0x1.38ac5bfe593abp-10,
    0x1.7add6eb02210ep-9, -0x1.e404fc21d6147p-8, 0x1.51322ac7d6f96p-6, -0x1.13e001a55755ep-4,
    0x1.4a34cc4a60fa8p-2, 0x1.b0ee6072093cep-2
};

// lgamma(2 + v) = v P(v), for v in [-0.5, 0.5]. Relative error 1.8e-17.
#builtin
double __lgamma_polynomial(double v) {
    return __horner(v, __lgamma_coefficients, 18);
}

#builtin
constant double __stirling_coefficients[] = {
    -0x1.b3bff06a10cf3p-10, 0x1.b719d101278fap-11, -0x1.380ee447be8bbp-11, 0x1.a019fced89631p-11,
    -0x1.6c16c16b93207p-9, 0x1.555555555554dp-4
};

// The rest of Stirling's series is P(v) / x, where v = 1 / (x x), for v in [0, 0.0138]. Relative error 1.2e-18.
#builtin
double __stirling_polynomial(double v) {
    return __horner(v, __stirling_coefficients, 6);
}
