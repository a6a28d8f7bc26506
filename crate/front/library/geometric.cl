// Geometric functions (OpenCL 1.2, 6.12.5).
//
// A sum of squares can overflow or underflow though the length itself would not. That is rare, so
// the sum is tried as it is, and only one outside a safe range is done again at another scale.

#builtin T=@real \
    N:SUM=1:a*b,2:a.x*b.x+a.y*b.y,3:a.x*b.x+a.y*b.y+a.z*b.z,4:a.x*b.x+a.y*b.y+a.z*b.z+a.w*b.w
T dot($T$N a, $T$N b) { return SUM; }

#builtin T=@real
$T3 cross($T3 a, $T3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }

#builtin T=@real
$T4 cross($T4 a, $T4 b) { return ($T4)(cross(a.xyz, b.xyz), (T)0); }

// Whether a sum of squares is below SMALL, infinite or NaN.
#builtin @floats SMALL=0x1p-100f/0x1p-900
int __needs_rescaling(T squares) {
    return !__fast_math() & (as_$U(squares) - as_$U(SMALL) >= as_$U((T)INFINITY) - as_$U(SMALL));
}

// Brings the components of a vector with such a sum to where their squares are safe.
#builtin componentwise broadcast=1 @floats UP=0x1p100f/0x1p600 DOWN=0x1p-70f/0x1p-600
T __rescaled(T x, T squares) { return x * (squares < 1 ? UP : DOWN); }

#builtin @floats
T length(T x) { return __fabs(x); }

#builtin @floats N=2,3,4 UP=0x1p70f/0x1p600 DOWN=0x1p-100f/0x1p-600
T length($T$N p) {
    T squares = dot(p, p);
    if (!__needs_rescaling(squares)) return __native_sqrt(squares);
    p = __rescaled(p, squares);
    return __native_sqrt(dot(p, p)) * (squares < 1 ? DOWN : UP);
}

#builtin @floats N=1,2,3,4
T distance($T$N a, $T$N b) { return length(a - b); }

// A vector with infinite components points along those alone.
#builtin componentwise @floats
T __infinite_direction(T x) { return copysign(isinf(x) ? 1.0f : 0.0f, x); }

#builtin @floats N=1,2,3,4 DOWN=0x1p-70f/0x1p-600
$T$N normalize($T$N p) {
    T squares = dot(p, p);
    if (!__needs_rescaling(squares)) return p * __rsqrt(squares);
    $T$N scaled = __rescaled(p, squares);
    T scaled_squares = dot(scaled, scaled);
    if (as_$U(scaled_squares) == 0) return p;
    if (isinf(scaled_squares)) {
        p = __infinite_direction(p);
        return p * __rsqrt(dot(p, p));
    }
    // A small component that is scaled down before the product would lose its low bits.
    T factor = __rsqrt(scaled_squares);
    return squares < 1 ? scaled * factor : p * factor * DOWN;
}

#builtin N=1,2,3,4
float fast_length(float$N p) { return __native_sqrt(dot(p, p)); }

#builtin N=1,2,3,4
float fast_distance(float$N a, float$N b) { return fast_length(a - b); }

// The floor under the sum keeps a zero vector as it is.
#builtin N=1,2,3,4
float$N fast_normalize(float$N p) { return p * __rsqrt(__max(dot(p, p), FLT_MIN)); }
