// Sine, cosine and tangent. |x| is reduced to k quarter turns and a rest r within pi/4 of zero; the
// last two bits of k then choose between the polynomials for sin(r) and cos(r), and give the sign.

// Gives (r, k), with k right modulo 4. r is a NaN if x is not finite.
#builtin @floats FUSED=0x1p17f/0x1p40 UNFUSED=0x1p13f/0x1p22
$T2 __quarter_turns(T x) {
    if (!__is_below(x, __fused_mad() ? FUSED : UNFUSED)) return __many_quarter_turns(x);
    T size = __fabs(x), k = __rint(size * (T)M_2_PI);
    return ($T2)(__fused_mad() ? __minus_half_pis_fused(size, k) : __minus_half_pis_unfused(size, k), k);
}

// The top word of (high, low) << shift, for a shift below BITS.
#builtin @floats
U __shifted_word(U high, U low, uint shift) {
    return (high << shift) | ((low >> 1) >> (BITS - 1u - shift));
}

// Multiplies the significand by three words of 1/pi, starting at the first bit that does not contribute
// whole turns. No float comes within 2^-30 of a quarter turn, nor a double within 2^-62, so the first
// word of the fraction is never zero.
#builtin @floats WORD=5/6 LEAD=0x800000u/0x10000000000000ul QUARTER_PI=0xc90fdaa2u/0xc90fdaa22168c235ul
$T2 __many_quarter_turns(T x) {
    if (!isfinite(x)) return ($T2)(NAN, 0.0f);
    uint start = (uint)(__magnitude(x) >> FRACTION) - (BIAS + FRACTION + 1u - BITS);
    U word = start >> WORD;
    uint shift = start & (BITS - 1u);
    U w0 = __inverse_pi_word(word), w1 = __inverse_pi_word(word + 1u);
    U w2 = __inverse_pi_word(word + 2u), w3 = __inverse_pi_word(word + 3u);
    w0 = __shifted_word(w0, w1, shift);
    w1 = __shifted_word(w1, w2, shift);
    w2 = __shifted_word(w2, w3, shift);

    U significand = (as_$U(x) & (LEAD - 1u)) | LEAD;
    U carried = mul_hi(significand, w2);
    U middle = significand * w1 + carried;
    U top = significand * w0 + mul_hi(significand, w1) + (middle < carried ? 1u : 0u);

    // The top two bits count quarter turns, and the rest, taken as signed, is a fraction of one.
    uint k = (top + (SIGN >> 2)) >> (BITS - 2);
    U negative = (U)((I)(top << 2) >> (BITS - 1));
    U high = __shifted_word(top, middle, 2u) ^ negative;
    U low = __shifted_word(middle, significand * w2, 2u) ^ negative;
    uint zeros = __clz(high);
    U radians = mul_hi(__shifted_word(high, low, zeros), QUARTER_PI);
    return ($T2)(__flip((T)radians * __$T_two_to(1 - BITS - (int)zeros), negative), (T)k);
}

// As __quarter_turns, for the angle pi x. Every number from EVEN up is a whole number of turns.
#builtin @floats EVEN=0x1p24f/0x1p53
$T2 __quarter_turns_pi(T x) {
    if (!__is_below(x, EVEN)) return ($T2)(isfinite(x) ? 0.0f : NAN, 0.0f);
    T quarters = 2.0f * __fabs(x), k = __rint(quarters);
    return ($T2)((quarters - k) * (T)M_PI_2, (T)(int)((I)k & 3));
}

// sin(r + (k + ahead) pi/2) for the angle (r, k).
#builtin @floats
T __sine($T2 angle, uint ahead) {
    T r = angle.x, square = r * r;
    U k = __low_bits(angle.y) + ahead;
    T sine = __mad(r, square * __sin_polynomial(square), r);
    T cosine = __mad(square, __cos_polynomial(square), 1.0f);
    return __flip((k & 1u) == 0u ? sine : cosine, k << (BITS - 2));
}

#builtin @floats
T __tangent($T2 angle) {
    T r = angle.x, square = r * r;
    T tangent = __mad(r, square * __tan_polynomial(square), r);
    return (__low_bits(angle.y) & 1u) == 0u ? tangent : __fine_quotient(-1.0f, tangent);
}

// Either function needs both polynomials. So one call gives both, and a program that asks for both makes just one.
#builtin @floats
$T2 __sine_and_cosine(T x) {
    $T2 angle = __quarter_turns(x);
    return ($T2)(__flip(__sine(angle, 0u), as_$U(x)), __sine(angle, 1u));
}

#builtin componentwise @floats
T sin(T x) { return FAST ? __sin(x) : __sine_and_cosine(x).x; }

#builtin componentwise @floats
T cos(T x) { return FAST ? __cos(x) : __sine_and_cosine(x).y; }

#builtin componentwise @floats
T sincos(T x, generic T *cosine) {
    *cosine = cos(x);
    return sin(x);
}

#builtin componentwise @floats
T tan(T x) { return FAST ? __tan(x) : __flip(__tangent(__quarter_turns(x)), as_$U(x)); }

#builtin componentwise @floats
T sinpi(T x) {
    T sine = __sine(__quarter_turns_pi(x), 0u);
    return __flip(__is_zero(sine) ? 0.0f : sine, as_$U(x));
}

#builtin componentwise @floats
T cospi(T x) {
    T cosine = __sine(__quarter_turns_pi(x), 1u);
    return __is_zero(cosine) ? 0.0f : cosine;
}

// On the four quarter turns it is +0, +infinity, -0 and -infinity.
#builtin componentwise @floats
T tanpi(T x) {
    $T2 angle = __quarter_turns_pi(x);
    U k = __low_bits(angle.y);
    T on_axis = __flip(as_$T((k & 1u) * as_$U((T)INFINITY)), k << (BITS - 2));
    return __flip(__is_zero(angle.x) ? on_axis : __tangent(angle), as_$U(x));
}
