// Explicit conversions (OpenCL 1.2, 6.2.3), from S to D. With a directed rounding, AWAY says whether
// an inexact result moves away from zero.

#builtin componentwise exact components=N D=@integer N=1,@vector R=@rounding S=@integer
D convert_$D$N$R(S x) { return x; }

#builtin componentwise exact components=N D=@integer N=1,@vector R=@rounding S=@integer \
    DMIN=min(D) DMAX=max(D) SMIN=min(S) SMAX=max(S)
D convert_$D$N_sat$R(S x) {
    if ((long)DMIN > (long)SMIN) x = __max(x, (S)DMIN);
    if ((ulong)DMAX < (ulong)SMAX) x = __min(x, (S)DMAX);
    return x;
}

#builtin componentwise exact components=N D=@integer N=1,@vector S=@real \
    R:ROUND=:,_rtz:,_rte:__rint,_rtp:__ceil,_rtn:__floor
D convert_$D$N$R(S x) { return (D)ROUND(x); }

// Where S cannot hold MAX, the cast rounds it up to the first value that is out of range.
#builtin componentwise exact components=N D=@integer N=1,@vector R=@rounding S=@real MIN=min(D) MAX=max(D)
D convert_$D$N_sat$R(S x) {
    if (sizeof(D) < sizeof(S)) return isnan(x) ? (D)0 : convert_$D$R(__min(__max(x, (S)MIN), (S)MAX));
    D inside = convert_$D$R(x);
    return isnan(x) ? (D)0 : x >= (S)MAX ? (D)MAX : x <= (S)MIN ? (D)MIN : inside;
}

#builtin componentwise exact components=N D=@real N=1,@vector R=,_rte S=@integer,@real
D convert_$D$N$R(S x) { return (D)x; }

// Without the bits that do not fit, the conversion is exact; the next float up is one more in bits.
#builtin componentwise exact components=N D:DIGITS=float:24,double:53 N=1,@vector S=@integer \
    R:AWAY=_rtz:0,_rtp:!negative,_rtn:negative U=unsigned(S) BITS=bits(S) I=signed(D)
D convert_$D$N$R(S x) {
    int negative = x < 0;
    U magnitude = abs(x);
    int excess = __max(BITS - DIGITS - (int)__clz(magnitude), 0);
    U kept = magnitude >> excess << excess;
    D rounded = as_$D(as_$I((D)kept) + (AWAY & (kept != magnitude)));
    return negative ? -rounded : rounded;
}

// Rounding twice in one direction is the same as rounding once.
#builtin componentwise exact components=N N=1,@vector R=_rtz,_rtp,_rtn S=@integer
half convert_half$N$R(S x) { return convert_half$R(convert_float$R(x)); }

// The nearest value is moved by one step if it lies on the wrong side.
#builtin exact D:S=half:float,half:double,float:double I=signed(D)
D __round_toward(D nearest, S x, int away) {
    S got = __fabs((S)nearest), wanted = __fabs(x);
    return as_$D((I)(as_$I(nearest) + (away ? got < wanted : -(got > wanted))));
}

#builtin componentwise exact components=N N=1,@vector R=_rtz,_rtp,_rtn \
    D:S=half:half,float:half,float:float,double:half,double:float,double:double
D convert_$D$N$R(S x) { return (D)x; }

#builtin componentwise exact components=N N=1,@vector S=float,double R:AWAY=_rtz:0,_rtp:!signbit(x),_rtn:signbit(x)
half convert_half$N$R(S x) { return __round_toward((half)x, x, AWAY); }

// A subnormal result is made from bits, since a device may flush it in either conversion.
#builtin componentwise exact components=N N=1,@vector R:AWAY=_rtz:0,_rtp:!signbit(x),_rtn:signbit(x)
float convert_float$N$R(double x) {
    if (!(__fabs(x) < 0x1p-126)) return __round_toward((float)x, x, AWAY);
    double steps = __fabs(x) * 0x1p75 * 0x1p74;
    uint whole = steps;
    return as_float((whole + (AWAY & (whole < steps))) | (uint)signbit(x) << 31);
}
