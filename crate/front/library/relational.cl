// Relational functions (OpenCL 1.2, 6.12.6). Drivers may assume that no float is NaN, so classes
// are told by their bits.

#builtin componentwise mask F:IS=isnan:>,isinf:==,isfinite:< \
    T:INF=float:0x7f800000,double:0x7ff0000000000000L,half:0x7c00 I=signed(T) MAX=max(I)
int $F(T x) { return (as_$I(x) & MAX) IS INF; }

#builtin componentwise mask T:LEAST=float:0x800000,double:0x10000000000000L,half:0x400 I=signed(T) MAX=max(I)
int isnormal(T x) { return isfinite(x) & ((as_$I(x) & MAX) >= LEAST); }

#builtin componentwise mask T=@real I=signed(T)
int signbit(T x) { return as_$I(x) < 0; }

#builtin componentwise mask T=@real
int isunordered(T x, T y) { return isnan(x) | isnan(y); }

#builtin componentwise mask T=@real
int isordered(T x, T y) { return !isunordered(x, y); }

#builtin componentwise mask T=@real \
    F:IS=isequal:==,isgreater:>,isgreaterequal:>=,isless:<,islessequal:<=,islessgreater:!=
int $F(T x, T y) { return (x IS y) & isordered(x, y); }

#builtin componentwise mask T=@real
int isnotequal(T x, T y) { return !isequal(x, y); }

#builtin F=any,all T=@signed
int $F(T x) { return x < 0; }

#builtin F:JOIN=any:|=,all:&= T=@signed N=@vector
int $F($T$N x) {
    T joined = x[0];
    for (int i = 1; i < N; i++) joined JOIN x[i];
    return joined < 0;
}

#builtin componentwise T=@integer,@real U=unsigned(T)
T bitselect(T a, T b, T choice) { return as_$T((U)(as_$U(a) ^ ((as_$U(a) ^ as_$U(b)) & as_$U(choice)))); }

#builtin T=@integer,@real C=signed(T),unsigned(T)
T select(T a, T b, C choice) { return choice ? b : a; }

// A vector chooses by the top bit of each component.
#builtin componentwise components=N N=@vector T=@integer,@real I=signed(T) C=signed(T),unsigned(T)
T select(T a, T b, C choice) { return (I)choice < 0 ? b : a; }
