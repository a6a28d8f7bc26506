// The four operations and the root of software doubles, for zeros and for operands far from the ends of the range.
// Each works on words, with no wide product and no branch. It gives the result's bits, and whether the operands were
// unusual. If they were, the bits mean nothing, and the caller turns to `software.cl`.

#builtin
uint __bottom(double x) { return as_ulong(x); }

// The sign and the exponent field.
#builtin
uint __head(double x) { return __top(x) >> 20; }

// The exponent is within 510 of zero, so that the product or quotient of two such numbers is normal.
#builtin
bool __is_usual(double x) { return __top(x) * 2u - (513u << 21) < 1021u << 21; }

// This is `__is_zero` in one operation on words.
#builtin
bool __has_no_digits(double x) { return ((__top(x) & 0x7fffffffu) | __bottom(x)) == 0u; }

// Completes the product or quotient of `x` and `y`, whose `bits` are right if both are usual.
#builtin
ulong2 __or_zero(ulong bits, double x, double y, bool may_y_be_zero) {
    bool x_is_zero = __has_no_digits(x), y_is_zero = may_y_be_zero & __has_no_digits(y);
    bool is_usual = (x_is_zero | __is_usual(x)) & (y_is_zero | __is_usual(y));
    ulong zero = upsample((__top(x) ^ __top(y)) & 0x80000000u, 0u);
    return (ulong2)(x_is_zero | y_is_zero ? zero : bits, !is_usual);
}

// The first `count` bits of a normal number's significand, for a count from 22 to 32. A GPU has a separate unit for
// products, so these cost less than masks.
#builtin
uint __first_digits(double x, uint count) {
    return (__top(x) << (count - 21u)) - ((__head(x) - 1u) << (count - 1u)) + (__bottom(x) >> (53u - count));
}

// A significand is split at place 30. So its bits modulo 2^32 and a `high` part that is nearly right give the rest,
// with any carry in the two top bits.
#builtin
int __low_part(uint high, uint modulo) { return modulo - high * 0x40000000u; }

// Rounds a significand whose leading bit is at place 60, with ties to even. That bit adds one to the exponent field of
// `head`. `low` may hold a carry, and `lost` is not zero if there were bits beyond it.
#builtin
ulong __round_words(uint head, uint high, uint low, uint lost) {
    uint raised = low + 0x80u;
    uint nearest = high * 0x400000u + (raised >> 8);
    bool is_tie = ((raised & 0xffu) | lost) == 0u;
    return upsample((head << 20) + ((high + (raised >> 30)) >> 10), is_tie ? nearest & ~1u : nearest);
}

// The same where the leading bit may also be at place 59.
#builtin
ulong __round_product(uint head, uint high, uint low, uint lost) {
    uint scale = 2u - (high >> 30);
    return __round_words(head + 1u - scale, high * scale, low * scale, lost);
}

// The smaller term is shifted by at most 31 places, which leaves only a sticky bit of it. That is right if the
// exponents differ by 55 or more, since it then cannot change the larger. The operands are unusual if they differ by
// 31 to 54, if they cancel in all the high word without being equal, or if the larger is near an end of the range.
#builtin
ulong2 __usual_add(double x, double y) {
    double large = __top(x) * 2u < __top(y) * 2u ? y : x;
    double small = as_double(as_ulong(x) ^ as_ulong(y) ^ as_ulong(large));
    uint gap = (__head(large) - __head(small)) & 0x7ffu;
    uint sign = ((int)(__top(x) ^ __top(y)) >> 31) * 2u + 1u;

    // Both significands have seven spare bits. Any of the last five may be the sticky one.
    uint shift = __min(gap, 31u), raise = 0x40000000u >> shift;
    uint small_high = __first_digits(small, 30u), small_low = __bottom(small) << 7;
    uint aligned_low = small_high * raise | small_low >> shift | __min(small_low * 4u * raise, shift);
    uint modulo = (__bottom(large) << 7) + aligned_low * sign;
    uint rough = __first_digits(large, 30u) + (small_high >> shift) * sign;
    int low = __low_part(rough, modulo);
    uint high = rough + (low >> 30);

    // A float's exponent gives the place of the leading bit, plus 128, which a shift ignores.
    uint lead = (as_uint((float)(high & ~(high >> 1))) >> 23) + 1u;
    uint scale = 0x40000000u >> (lead & 31u);
    uint scaled_high = high * scale + ((low & 0x3fffffffu) >> (lead & 31u));
    ulong sum = __round_words(__head(large) + lead - 158u, scaled_high, __low_part(scaled_high, modulo * scale), 0u);

    bool cancels = (high | modulo) == 0u;
    bool are_zeros = (__top(large) * 2u | __bottom(x) | __bottom(y)) == 0u;
    bool is_extreme = (__top(large) * 2u - (64u << 21) >= (0x7feu - 64u) << 21) & !are_zeros;
    bool is_far = gap - 31u < 24u;
    bool is_near = ((int)high <= 0) & !cancels;
    uint top = cancels | are_zeros ? __top(x) & __top(y) & 0x80000000u : (uint)(sum >> 32);
    return (ulong2)(upsample(top, (uint)sum), is_extreme | is_far | is_near);
}

// The significand as four digits of 15 bits, the lowest first. Three products of those fit in a word.
#builtin
uint4 __limbs(double x) {
    uint upper = __first_digits(x, 23u);
    return (uint4)(__bottom(x) & 0x7fffu, __bottom(x) >> 15 & 0x7fffu, upper & 0x7fffu, upper >> 15);
}

#builtin
ulong2 __usual_multiply(double x, double y) {
    uint4 a = __limbs(x), b = __limbs(y);
    uint column0 = a.s0 * b.s0;
    uint column1 = a.s0 * b.s1 + a.s1 * b.s0 + (column0 >> 15);
    uint column2 = a.s0 * b.s2 + a.s1 * b.s1 + a.s2 * b.s0 + (column1 >> 15);
    uint column3 = a.s0 * b.s3 + a.s1 * b.s2 + a.s2 * b.s1 + a.s3 * b.s0 + (column2 >> 15);
    uint column4 = a.s1 * b.s3 + a.s2 * b.s2 + a.s3 * b.s1, carry = (column4 + (column3 >> 15)) >> 15;
    uint high = __first_digits(x, 23u) * b.s3 + a.s3 * b.s2 + carry;
    uint low = __low_part(carry, column4 * 0x8000u + column3), lost = (column0 | column1 | column2) & 0x7fffu;
    return __or_zero(__round_product(__head(x) + __head(y) - 1023u, high, low, lost), x, y, true);
}

// The product with a power of two.
#builtin
ulong2 __usual_scale(double x, double power) {
    return __or_zero(upsample(__top(x) + __top(power) - (1023u << 20), __bottom(x)), x, power, false);
}

// Long division in three signed digits, each rounded from a float. The remainder is known exactly modulo 2^32, as
// `low`, and to within 130 units of 2^23, as `high`. Together they give all of it, and it is smaller than the divisor.
// A quotient is never halfway between two doubles, so it is rounded as if bits were lost.
#builtin
ulong2 __usual_divide(double x, double y) {
    int divisor = __first_digits(y, 30u), next_bits = __bottom(y) >> 11 & 0xfffu;
    float inverse = 0x1p19f / (float)divisor;
    int high = __first_digits(x, 30u), digits[3];
    uint low = __bottom(x);
    for (int i = 0; i < 3; i++) {
        uint places = i == 0 ? 18u : 19u;
        int digit = digits[i] = __rint((float)high * (i == 0 ? 0.5f * inverse : inverse));
        uint raised = ((uint)high << places) + ((int)(low - ((uint)high << 23)) >> (23u - places));
        high = raised - (uint)digit * divisor - (digit * next_bits >> 12);
        low = (low << places) - digit * __bottom(y);
    }
    bool is_over = high + ((int)(low - ((uint)high << 23)) >> 23) < 0;
    int last = digits[2] - is_over, middle = digits[1] + (last >> 19);
    uint head = __head(x) - __head(y) + 1022u;
    uint upper = (digits[0] << 12) + (middle >> 7), lower = __low_part(upper, ((uint)digits[1] << 23) + ((uint)last << 4));
    return __or_zero(__round_product(head, upper, lower, 1u), x, y, false);
}

// These are the steps of `__soft_sqrt`, with each remainder taken modulo a word. The last is known only to within
// 2^11 units, which matters if the root is very nearly halfway between two doubles.
#builtin
ulong2 __usual_sqrt(double x) {
    uint exponent = __head(x), doubling = ~exponent & 1u;
    uint upper = __first_digits(x, 29u) << doubling | (__bottom(x) >> 23 & doubling), lower = __bottom(x) << doubling;
    float rough = upper, slope = __rsqrt(rough), step = slope * 32.0f;
    uint first = __rint(rough * slope * 16.0f);

    float second = __rint((float)(int)((upper << 16 | lower >> 8) - (first * first << 8)) * step);
    uint second_bits = (int)second;
    int linear = ((lower - (first * first << 16)) << 10) - (second_bits * first << 9);
    float third = __rint(__mad(second * -0x1p-10f, second, (float)linear) * step);
    uint rest = ((uint)linear << 10) - second_bits * second_bits;
    int last = (rest << 10) - ((uint)(int)third * first << 11) - (int)(second * 0x1p-7f * third);

    bool is_close = ((int)third & 3) == 2 & (uint)last + 0x1000u < 0x2000u;
    int low = ((int)third + 2 + (last >> 31)) >> 2, middle = second_bits + (low >> 16);
    uint high = ((exponent + 1021u) >> 1 << 20) + (first << 2) + (middle >> 16);
    return (ulong2)(upsample(high, (uint)middle << 16 | (low & 0xffff)), exponent - 1u >= 0x7feu | is_close);
}
