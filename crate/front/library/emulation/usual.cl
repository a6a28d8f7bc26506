// The four operations and the root of software doubles, for operands far from the ends of the range. Each works on
// words, with no wide product and one branch, which leaves the other operands to `software.cl`.

#builtin
uint __bottom(double x) { return as_ulong(x); }

// The sign and the exponent field, in their places.
#builtin
uint __head(double x) { return __top(x) & 0xfff00000u; }

// Both exponents are within 510 of zero, so that a product or quotient is normal.
#builtin
bool __are_usual(double x, double y) {
    return __max(__top(x) * 2u - (513u << 21), __top(y) * 2u - (513u << 21)) < 1021u << 21;
}

// The first `count` bits of a normal number's significand, for a count from 22 to 32.
#builtin
uint __first_digits(double x, uint count) {
    uint lead = 1u << (count - 1u);
    return ((__top(x) << (count - 21u) | __bottom(x) >> (53u - count)) & (lead - 1u)) | lead;
}

// Rounds a significand whose leading bit is at place 62. That bit adds one to the exponent field of `head`.
#builtin
double __round_words(uint head, uint high, uint low) {
    uint kept = high << 22 | low >> 10;
    uint rounded = kept + ((low << 22 | (kept & 1u)) > 0x80000000u);
    return as_double(upsample(head + (high >> 10) + (rounded < kept), rounded));
}

// The same where the leading bit may also be at place 61.
#builtin
double __round_product(uint head, uint high, uint low) {
    uint lack = high >> 30 ^ 1u;
    return __round_words(head - (lack << 20), high << lack | (low >> 31 & lack), low << lack);
}

// Multiplying by `raise` gives the bits that a word loses when it is shifted right by `gap`.
#builtin
double __soft_add(double x, double y) {
    uint x_size = __top(x) & 0x7fffffffu, y_size = __top(y) & 0x7fffffffu;
    double large = x_size < y_size ? y : x, small = x_size < y_size ? x : y;
    uint exponent = __max(x_size, y_size) >> 20, gap = exponent - (__min(x_size, y_size) >> 20);
    uint raise = 2u << (31u - gap);
    uint small_high = __first_digits(small, 30u), small_low = __bottom(small) << 9;
    uint aligned_low = (small_high * raise + (small_low >> gap)) | __min(small_low * raise, 1u);

    uint opposite = (int)(__top(x) ^ __top(y)) >> 31, sign = opposite | 1u;
    uint large_low = __bottom(large) << 9, low = large_low + sign * aligned_low;
    uint carry = (low ^ opposite) < (large_low ^ opposite);
    uint high = __first_digits(large, 30u) + sign * ((small_high >> gap) + carry);
    if (gap > 31u | (int)high <= 0 | exponent - 64u > 0x7fdu - 64u) return __general_add(x, y);
    uint shift = __clz(high) - 1u;
    return __round_words(__head(large) - (shift << 20), __shifted_word(high, low, shift), low << shift);
}

// The significand as four digits of 15 bits, the lowest first. Three products of those fit in a word.
#builtin
uint4 __limbs(double x) {
    uint4 shifted = (uint4)(__bottom(x), __bottom(x) >> 15, __top(x) << 2 | __bottom(x) >> 30, __top(x) >> 13);
    return (shifted & (uint4)(0x7fffu, 0x7fffu, 0x7fffu, 0x7fu)) | (uint4)(0u, 0u, 0u, 0x80u);
}

#builtin
double __soft_multiply(double x, double y) {
    if (!__are_usual(x, y)) return __general_multiply(x, y);
    uint4 a = __limbs(x), b = __limbs(y);
    uint column0 = a.s0 * b.s0;
    uint column1 = a.s0 * b.s1 + a.s1 * b.s0 + (column0 >> 15);
    uint column2 = a.s0 * b.s2 + a.s1 * b.s1 + a.s2 * b.s0 + (column1 >> 15);
    uint column3 = a.s0 * b.s3 + a.s1 * b.s2 + a.s2 * b.s1 + a.s3 * b.s0 + (column2 >> 15);
    uint column4 = a.s1 * b.s3 + a.s2 * b.s2 + a.s3 * b.s1 + (column3 >> 15);
    uint high = (a.s2 + (a.s3 << 15)) * b.s3 + a.s3 * b.s2 + (column4 >> 15);
    uint sticky = __min((column0 | column1 | column2) & 0x7fffu, 1u);
    uint low = column4 << 17 | (column3 & 0x7fffu) << 2 | sticky;
    return __round_product(__head(x) + __head(y) - (1023u << 20), high, low);
}

// The product with a power of two.
#builtin
double __soft_scale(double x, double power) {
    if (!__are_usual(x, power)) return __general_multiply(x, power);
    return as_double(upsample(__top(x) + __top(power) - (1023u << 20), __bottom(x)));
}

// Long division in three signed digits, each rounded from a float. The remainder is known exactly modulo 2^32, as
// `low`, and to within 130 units of 2^23, as `high`. Together they give all of it, and it is smaller than the divisor.
// A quotient is never halfway between two doubles, so its sticky bit can always be set.
#builtin
double __soft_divide(double x, double y) {
    if (!__are_usual(x, y)) return __general_divide(x, y);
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
    uint head = __head(x) - __head(y) + (1022u << 20);
    return __round_product(head, (digits[0] << 12) + (middle >> 7), (uint)middle << 25 | (last & 0x7ffff) << 6 | 1u);
}

// These are the steps of `__general_sqrt`, with each remainder taken modulo a word. The last is known only to within
// 2^11 units, which matters if the root is very nearly halfway between two doubles.
#builtin
double __soft_sqrt(double x) {
    uint exponent = __top(x) >> 20, doubling = ~exponent & 1u;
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
    if (exponent - 1u >= 0x7feu | is_close) return __general_sqrt(x);
    int low = ((int)third + 2 + (last >> 31)) >> 2, middle = second_bits + (low >> 16);
    uint high = ((exponent + 1021u) >> 1 << 20) + (first << 2) + (middle >> 16);
    return as_double(upsample(high, (uint)middle << 16 | (low & 0xffff)));
}
