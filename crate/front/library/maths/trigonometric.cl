// Sine, cosine and tangent. |x| is reduced to k quarter turns and a rest r within pi/4 of zero; the
// last two bits of k then choose between the polynomials for sin(r) and cos(r), and give the sign.

// Gives (r, k), with k right modulo 4. r is a NaN if x is not finite.
#builtin
float2 __quarter_turns(float x) {
    if (!__is_below(x, __fused_mad() ? 0x1p17f : 0x1p13f)) return __many_quarter_turns(x);
    float size = __fabs(x), k = __rint(size * M_2_PI_F);
    return (float2)(__fused_mad() ? __minus_half_pis_fused(size, k) : __minus_half_pis_unfused(size, k), k);
}

// The top word of (high, low) << shift, for a shift below 32.
#builtin
uint __shifted_word(uint high, uint low, uint shift) {
    return (high << shift) | ((low >> 1) >> (31u - shift));
}

// Multiplies the significand by 96 bits of 1/pi, starting at the first that does not contribute whole
// turns. No float comes within 2^-30 of a quarter turn, so the first word of the fraction is never zero.
#builtin
float2 __many_quarter_turns(float x) {
    if (!isfinite(x)) return (float2)(NAN, 0.0f);
    uint start = (__magnitude(x) >> 23) - 119u, word = start >> 5, shift = start & 31u;
    uint w0 = __inverse_pi_word(word), w1 = __inverse_pi_word(word + 1u);
    uint w2 = __inverse_pi_word(word + 2u), w3 = __inverse_pi_word(word + 3u);
    w0 = __shifted_word(w0, w1, shift);
    w1 = __shifted_word(w1, w2, shift);
    w2 = __shifted_word(w2, w3, shift);

    uint significand = (as_uint(x) & 0x7fffffu) | 0x800000u;
    uint carried = __umul_hi(significand, w2);
    uint middle = significand * w1 + carried;
    uint top = significand * w0 + __umul_hi(significand, w1) + (middle < carried ? 1u : 0u);

    // The top two bits count quarter turns, and the rest, taken as signed, is a fraction of one.
    uint k = (top + 0x20000000u) >> 30;
    uint negative = (uint)((int)(top << 2) >> 31);
    uint high = __shifted_word(top, middle, 2u) ^ negative;
    uint low = __shifted_word(middle, significand * w2, 2u) ^ negative;
    uint zeros = __clz(high);
    uint radians = __umul_hi(__shifted_word(high, low, zeros), 0xc90fdaa2u); // pi/4 2^32
    return (float2)(__flip((float)radians * __two_to(-31 - (int)zeros), negative), (float)k);
}

// As __quarter_turns, for the angle pi x. Every float from 2^24 up is a whole number of turns.
#builtin
float2 __quarter_turns_pi(float x) {
    if (!__is_below(x, 0x1p24f)) return (float2)(isfinite(x) ? 0.0f : NAN, 0.0f);
    float quarters = 2.0f * __fabs(x), k = __rint(quarters);
    return (float2)(__pin(quarters - k) * M_PI_2_F, (float)((int)k & 3));
}

// sin(r + (k + ahead) pi/2) for the angle (r, k).
#builtin
float __sine(float2 angle, uint ahead) {
    float r = angle.x, square = r * r;
    uint k = __low_bits(angle.y) + ahead;
    float sine = __mad(r, square * __sin_polynomial(square), r);
    float cosine = __mad(square, __cos_polynomial(square), 1.0f);
    return __flip((k & 1u) == 0u ? sine : cosine, k << 30);
}

#builtin
float __tangent(float2 angle) {
    float r = angle.x, square = r * r;
    float tangent = __mad(r, square * __tan_polynomial(square), r);
    return (__low_bits(angle.y) & 1u) == 0u ? tangent : __fine_quotient(-1.0f, tangent);
}

#builtin lanewise
float sin(float x) { return __fast_math() ? __sin(x) : __flip(__sine(__quarter_turns(x), 0u), as_uint(x)); }

#builtin lanewise
float cos(float x) { return __fast_math() ? __cos(x) : __sine(__quarter_turns(x), 1u); }

#builtin lanewise S=private,local,global
float sincos(float x, S float *cosine) {
    if (__fast_math()) {
        *cosine = __cos(x);
        return __sin(x);
    }
    float2 angle = __quarter_turns(x);
    *cosine = __sine(angle, 1u);
    return __flip(__sine(angle, 0u), as_uint(x));
}

#builtin lanewise
float tan(float x) { return __fast_math() ? __tan(x) : __flip(__tangent(__quarter_turns(x)), as_uint(x)); }

#builtin lanewise
float sinpi(float x) {
    float sine = __sine(__quarter_turns_pi(x), 0u);
    return __flip(__is_zero(sine) ? 0.0f : sine, as_uint(x));
}

#builtin lanewise
float cospi(float x) {
    float cosine = __sine(__quarter_turns_pi(x), 1u);
    return __is_zero(cosine) ? 0.0f : cosine;
}

// On the four quarter turns it is +0, +infinity, -0 and -infinity.
#builtin lanewise
float tanpi(float x) {
    float2 angle = __quarter_turns_pi(x);
    uint k = __low_bits(angle.y);
    float on_axis = __flip(as_float((k & 1u) * as_uint(INFINITY)), k << 30);
    return __flip(__is_zero(angle.x) ? on_axis : __tangent(angle), as_uint(x));
}
