// Common functions (OpenCL 1.2, 6.12.4). `min` and `max` are with the integer functions.

// This is fmin(fmax(x, low), high), but only the bounds, which are mostly constants, are tested for NaN.
#builtin componentwise broadcast=1,2 T=@real
T clamp(T x, T low, T high) {
    x = (x > low) | isnan(low) ? x : low;
    return (x < high) | isnan(high) ? x : high;
}

#builtin componentwise T:FACTOR=float:57.29577951f,double:57.29577951308232,half:57.29578f
T degrees(T x) { return x * (T)FACTOR; }

#builtin componentwise T:FACTOR=float:0.01745329252f,double:0.017453292519943295,half:0.017453f
T radians(T x) { return x * (T)FACTOR; }

#builtin componentwise broadcast=2 T=@real
T mix(T x, T y, T share) { return x + (y - x) * share; }

#builtin componentwise broadcast=0 T=@real
T step(T edge, T x) { return x < edge ? (T)0 : (T)1; }

#builtin componentwise broadcast=0,1 T=@real
T smoothstep(T start, T end, T x) {
    T t = __min(__max((x - start) / (end - start), (T)0), (T)1);
    return t * t * (3 - 2 * t);
}

// Zeros keep their sign, and NaN gives 0.
#builtin componentwise T=@real I=signed(T) MIN=min(I) MAX=max(I)
T sign(T x) {
    I bits = as_$I(x);
    I one = (bits & MAX) != 0 ? as_$I((T)1) : 0;
    return as_$T((I)(isnan(x) ? 0 : (bits & MIN) | one));
}
