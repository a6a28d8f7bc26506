// Vector loads and stores (OpenCL 1.2, 6.12.7) and shuffles (6.12.12).
//
// Each element is its own access, with its own guard. An offset is added to a pointer to an array,
// not multiplied, so that one which overflows is out of range.

#builtin N=@vector T=@integer,@real S=generic,constant
$T$N vload$N(size_t offset, const S T *p) {
    p = (const S T *)((const S T (*)[N])p + offset);
    $T$N data;
    for (int i = 0; i < N; i++) data[i] = p[i];
    return data;
}

#builtin N=@vector T=@integer,@real
void vstore$N($T$N data, size_t offset, generic T *p) {
    p = (generic T *)((generic T (*)[N])p + offset);
    for (int i = 0; i < N; i++) p[i] = data[i];
}

#builtin A=,a S=generic,constant
float vload$A_half(size_t offset, const S half *p) { return __from_half(((const S ushort *)p)[offset]); }

#builtin A:N:STRIDE=:2:2,:3:3,:4:4,:8:8,:16:16,a:2:2,a:3:4,a:4:4,a:8:8,a:16:16 S=generic,constant
float$N vload$A_half$N(size_t offset, const S half *p) {
    return __from_half(vload$N(0, (const S ushort *)((const S ushort (*)[STRIDE])p + offset)));
}

#builtin A=,a R=@rounding T=float,double
void vstore$A_half$R(T data, size_t offset, generic half *p) { ((generic ushort *)p)[offset] = __to_half$R(data); }

#builtin A:N:STRIDE=:2:2,:3:3,:4:4,:8:8,:16:16,a:2:2,a:3:4,a:4:4,a:8:8,a:16:16 R=@rounding \
    T=float,double
void vstore$A_half$N$R($T$N data, size_t offset, generic half *p) {
    vstore$N(__to_half$R(data), 0, (generic ushort *)((generic ushort (*)[STRIDE])p + offset));
}

#builtin componentwise
float __from_half(ushort bits) {
    if (__widens_halves()) return as_float(__widen_half((uint)bits));
    uint magnitude = bits & 0x7fffu;
    uint normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 0x70000000u : 0x38000000u);
    uint subnormal = as_uint((float)magnitude * 0x1p-24f);
    return as_float((magnitude < 0x400 ? subnormal : normal) | (bits & 0x8000u) << 16);
}

// `scaled` is the half's bits with `shift` more below them. A carry out of the fraction raises the
// exponent, up to infinity.
#builtin componentwise R:NEAREST:AWAY=:1:0,_rte:1:0,_rtz:0:0,_rtp:0:!negative,_rtn:0:negative
ushort __to_half$R(float x) {
    if (NEAREST && __narrows_halves()) return __narrow_to_half(as_uint(x));
    uint negative = as_uint(x) >> 31, magnitude = as_uint(x) & 0x7fffffff;
    int exponent = magnitude >> 23;
    uint scaled = exponent > 112 ? magnitude - 0x38000000 : (magnitude & 0x7fffff) | (exponent != 0) << 23;
    uint shift = clamp(126 - exponent, 13, 25), dropped = (1u << shift) - 1;
    uint bias = NEAREST ? (dropped >> 1) + (scaled >> shift & 1) : AWAY ? dropped : 0;
    uint finite = __min((scaled + bias) >> shift, NEAREST | AWAY ? 0x7c00u : 0x7bffu);
    return (exponent < 255 ? finite : isnan(x) ? 0x7e00 : 0x7c00) | negative << 15;
}

// The float's last bit records whether any were lost, so the second rounding sees no false tie.
#builtin componentwise R=@rounding
ushort __to_half$R(double x) {
    float truncated = convert_float_rtz(x);
    return __to_half$R(as_float(as_uint(truncated) | (truncated != x)));
}

#builtin exact T=@integer,@real U=unsigned(T) M=2,4,8,16 N=2,4,8,16
$T$N shuffle($T$M x, $U$N components) {
    $T$N result;
    for (int i = 0; i < N; i++) result[i] = x[(uint)components[i] & (M - 1)];
    return result;
}

#builtin exact T=@integer,@real U=unsigned(T) M=2,4,8,16 N=2,4,8,16
$T$N shuffle2($T$M x, $T$M y, $U$N components) {
    $T$N result;
    for (int i = 0; i < N; i++) {
        uint component = (uint)components[i];
        result[i] = component & M ? y[component & (M - 1)] : x[component & (M - 1)];
    }
    return result;
}
