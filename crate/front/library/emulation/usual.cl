// The four operations and the root of software doubles, for zeros and for operands far from the ends of the range.
// Each works on words, with no wide product and no branch. It gives the result's bits, and whether the operands were
// unusual. If they were, the bits mean nothing, and the caller turns to `software.cl`.

#builtin
uint __bottom(double x) { return as_ulong(x); }

// The sign and the exponent field, in their places.
#builtin
uint __head(double x) { return __top(x) & 0xfff00000u; }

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

// The first `count` bits of a normal number's significand, for a count from 22 to 32.
#builtin
uint __first_digits(double x, uint count) {
    uint lead = 1u << (count - 1u);
    return ((__top(x) << (count - 21u) | __bottom(x) >> (53u - count)) & (lead - 1u)) | lead;
}

// Rounds a significand whose leading bit is at place 62, with ties to even. That bit adds one to the exponent field of `head`.
#builtin
ulong __round_words(uint head, uint high, uint low) {
    uint raised_low = low + 0x200u, raised_high = high + (raised_low < 0x200u);
    uint nearest = raised_high * 0x400000u + (raised_low >> 10);
    return upsample(head + (raised_high >> 10), (raised_low & 0x3ffu) == 0u ? nearest & ~1u : nearest);
}

// The same where the leading bit may also be at place 61.
#builtin
ulong __round_product(uint head, uint high, uint low) {
    uint lack = 1u - (high >> 30);
    return __round_words(head - (lack << 20), high * (lack + 1u) + (low >> 31) * lack, low * (lack + 1u));
}

// The first 29 bits of a normal number's significand, from its words with the sign shifted out. A GPU has a separate
// unit for products, so these cost less than masks.
#builtin
uint __addend_digits(uint size, uint bottom) { return size * 128u - ((size >> 21) - 1u) * 0x10000000u + (bottom >> 24); }

// Multiplying by this gives the bits that a word loses when it is shifted right by `count`.
#builtin
uint __complement_shift(uint count) { return (0x80000000u >> count) * 2u; }

// `gap` is the difference of the exponents. From 55 on, the smaller term cannot change the larger, and the mask `counts`
// is zero. Otherwise it is -1, and its square is the most that the sticky bit can be. The operands are unusual if the
// gap is from 32 to 54, if they cancel in all the high word without being equal, or if the larger is near an end of the range.
#builtin
ulong2 __usual_add(double x, double y) {
    uint x_size = __top(x) * 2u, y_size = __top(y) * 2u;
    uint large_size = __max(x_size, y_size), small_size = __min(x_size, y_size);
    double large = x_size < y_size ? y : x;
    uint small_bottom = __bottom(x) + __bottom(y) - __bottom(large);
    uint exponent = large_size >> 21;

    uint gap = exponent - (small_size >> 21);
    uint raise = __complement_shift(gap);
    uint small_high = __addend_digits(small_size, small_bottom), small_low = small_bottom << 8;
    uint counts = (int)(gap - 55u) >> 31;
    uint aligned_low = ((small_high * raise + (small_low >> gap)) & counts) | __min(small_low * raise, counts * counts);

    // Where the signs differ, this mask complements the smaller term, and carries one in.
    uint opposite = (int)(__top(x) ^ __top(y)) >> 31;
    uint large_low = __bottom(large) << 8;
    uint other_low = aligned_low ^ opposite;
    uint low = large_low + other_low - opposite;
    uint carry = ((large_low & other_low) | ((large_low | other_low) & ~low)) >> 31;
    uint high = __addend_digits(large_size, __bottom(large)) + (((small_high >> gap) & counts) ^ opposite) + carry;

    // The sum is normalised by a product, which takes the bits of `low` from place `drop` on into `high`.
    uint drop = 33u - __clz(high);
    uint scale = __complement_shift(drop);
    ulong sum = __round_words(__head(large) + (drop - 31u) * 0x100000u, high * scale + (low >> drop), low * scale);

    bool cancels = (high | low) == 0u;
    bool are_zeros = (large_size | __bottom(x) | __bottom(y)) == 0u;
    bool is_extreme = (exponent - 64u > 0x7fdu - 64u) & !are_zeros;
    bool is_far = (int)(gap * counts) < -31;
    bool is_near = ((int)high <= 0) & !cancels;
    uint top = cancels | are_zeros ? __top(large) & ~opposite & 0x80000000u : (uint)(sum >> 32);
    return (ulong2)(upsample(top, (uint)sum), is_extreme | is_far | is_near);
}

// The significand as four digits of 15 bits, the lowest first. Three products of those fit in a word.
#builtin
uint4 __limbs(double x) {
    uint second = __bottom(x) >> 15, third = __bottom(x) >> 30, fourth = __top(x) >> 13;
    uint3 whole = (uint3)(__bottom(x), second, __top(x) * 4u + third);
    return (uint4)(whole - (uint3)(second, third, fourth) * 0x8000u, (fourth & 0x7fu) | 0x80u);
}

#builtin
ulong2 __usual_multiply(double x, double y) {
    uint4 a = __limbs(x), b = __limbs(y);
    uint column0 = a.s0 * b.s0;
    uint column1 = a.s0 * b.s1 + a.s1 * b.s0 + (column0 >> 15);
    uint column2 = a.s0 * b.s2 + a.s1 * b.s1 + a.s2 * b.s0 + (column1 >> 15);
    uint column3 = a.s0 * b.s3 + a.s1 * b.s2 + a.s2 * b.s1 + a.s3 * b.s0 + (column2 >> 15);
    uint column4 = a.s1 * b.s3 + a.s2 * b.s2 + a.s3 * b.s1 + (column3 >> 15);
    uint high = (a.s2 + (a.s3 << 15)) * b.s3 + a.s3 * b.s2 + (column4 >> 15);
    uint sticky = __min((column0 | column1 | column2) & 0x7fffu, 1u);
    uint low = column4 << 17 | (column3 & 0x7fffu) << 2 | sticky;
    return __or_zero(__round_product(__head(x) + __head(y) - (1023u << 20), high, low), x, y, true);
}

// The product with a power of two.
#builtin
ulong2 __usual_scale(double x, double power) {
    return __or_zero(upsample(__top(x) + __top(power) - (1023u << 20), __bottom(x)), x, power, false);
}

// Long division in three signed digits, each rounded from a float. The remainder is known exactly modulo 2^32, as
// `low`, and to within 130 units of 2^23, as `high`. Together they give all of it, and it is smaller than the divisor.
// A quotient is never halfway between two doubles, so its sticky bit can always be set.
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
    uint head = __head(x) - __head(y) + (1022u << 20);
    uint upper = (digits[0] << 12) + (middle >> 7), lower = (uint)middle << 25 | (last & 0x7ffff) << 6 | 1u;
    return __or_zero(__round_product(head, upper, lower), x, y, false);
}

// These are the steps of `__soft_sqrt`, with each remainder taken modulo a word. The last is known only to within
// 2^11 units, which matters if the root is very nearly halfway between two doubles.
#builtin
ulong2 __usual_sqrt(double x) {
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
    int low = ((int)third + 2 + (last >> 31)) >> 2, middle = second_bits + (low >> 16);
    uint high = ((exponent + 1021u) >> 1 << 20) + (first << 2) + (middle >> 16);
    return (ulong2)(upsample(high, (uint)middle << 16 | (low & 0xffff)), exponent - 1u >= 0x7feu | is_close);
}
