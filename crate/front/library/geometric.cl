// Geometric functions (OpenCL 1.2, 6.12.5).
//
// A sum of squares can overflow or underflow though the length itself would not. That is rare, so
// the sum is tried as it is, and only one outside a safe range is done again at another scale.

#builtin T=@real N:SUM=1:p,2:p.x+p.y,3:p.x+p.y+p.z,4:p.x+p.y+p.z+p.w
T dot($T$N a, $T$N b) {
    $T$N p = a * b;
    return SUM;
}

#builtin T=@real
$T3 cross($T3 a, $T3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }

#builtin T=@real
$T4 cross($T4 a, $T4 b) { return ($T4)(cross(a.xyz, b.xyz), (T)0); }

// Whether a sum of squares is below 2^-100, infinite or NaN.
#builtin
int __needs_rescaling(float squares) {
    return !__fast_math() & (as_uint(squares) - 0x0d800000u >= 0x7f800000u - 0x0d800000u);
}

// Brings the lanes of a vector with such a sum to where their squares are safe.
#builtin lanewise broadcast=1
float __rescaled(float x, float squares) { return __pin(x * (squares < 1 ? 0x1p100f : 0x1p-70f)); }

#builtin
float length(float x) { return __fabs(x); }

#builtin N=2,3,4
float length(float$N p) {
    float squares = dot(p, p);
    if (!__needs_rescaling(squares)) return __sqrt(squares);
    p = __rescaled(p, squares);
    return __pin(__sqrt(dot(p, p))) * (squares < 1 ? 0x1p-100f : 0x1p70f);
}

#builtin N=1,2,3,4
float distance(float$N a, float$N b) { return length(a - b); }

// A vector with infinite lanes points along those alone.
#builtin lanewise
float __infinite_direction(float x) { return copysign(isinf(x) ? 1.0f : 0.0f, x); }

#builtin N=1,2,3,4
float$N normalize(float$N p) {
    float squares = dot(p, p);
    if (__needs_rescaling(squares)) {
        p = __rescaled(p, squares);
        if (isinf(dot(p, p))) p = __infinite_direction(p);
        squares = dot(p, p);
        if (as_uint(squares) == 0) squares = 1;
    }
    return p * __rsqrt(squares);
}

#builtin N=1,2,3,4
float fast_length(float$N p) { return __sqrt(dot(p, p)); }

#builtin N=1,2,3,4
float fast_distance(float$N a, float$N b) { return fast_length(a - b); }

// The floor under the sum keeps a zero vector as it is.
#builtin N=1,2,3,4
float$N fast_normalize(float$N p) { return p * __rsqrt(__max(dot(p, p), FLT_MIN)); }

#builtin T=double,half N=1,2,3,4
T length($T$N p);

#builtin T=double,half N=1,2,3,4
T distance($T$N a, $T$N b);

#builtin T=double,half N=1,2,3,4
$T$N normalize($T$N p);
