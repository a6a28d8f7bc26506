// The functions of half, and of double under `-cl-double-as-float`: those of float, rounded once more.

#builtin componentwise through_float T=half,double \
    F=acos,acosh,acospi,asin,asinh,asinpi,atan,atanh,atanpi,cbrt,ceil,cos,cosh,cospi,erf,erfc,exp,exp2,exp10
T $F(T x) { return F((float)x); }

#builtin componentwise through_float T=half,double \
    F=expm1,floor,lgamma,log,log2,log10,log1p,logb,rint,round,sin,sinh,sinpi,tan,tanh,tanpi,tgamma,trunc
T $F(T x) { return F((float)x); }

#builtin componentwise through_float T=half,double \
    F=atan2,atan2pi,fdim,fmod,hypot,maxmag,minmag,pow,powr,remainder
T $F(T x, T y) { return F((float)x, (float)y); }

#builtin componentwise through_float T=double
T copysign(T x, T y) { return copysign((float)x, (float)y); }

#builtin componentwise through_float broadcast=1 T=half,double F=fmax,fmin
T $F(T x, T y) { return F((float)x, (float)y); }

#builtin componentwise through_float T=half,double F=pown,rootn
T $F(T x, int n) { return F((float)x, n); }

#builtin componentwise through_float broadcast=1 T=half,double
T ldexp(T x, int n) { return ldexp((float)x, n); }

#builtin componentwise through_float T=half,double
int ilogb(T x) { return ilogb((float)x); }

// Rounding must not carry a fractional part up to 1.
#builtin componentwise through_float T=half,double \
    F:MOST=fract:0x1.ffcp-1f,modf:1.0f,sincos:1.0f
T $F(T x, generic T *second) {
    float other, result = F((float)x, &other);
    *second = other;
    return sizeof(T) == 2 && result > MOST && !isnan(result) ? MOST : result;
}

#builtin componentwise through_float T=half,double F=frexp,lgamma_r
T $F(T x, generic int *second) { return F((float)x, second); }

#builtin componentwise through_float T=half,double
T remquo(T x, T y, generic int *quotient) { return remquo((float)x, (float)y, quotient); }

#builtin componentwise through_float T=double
T nextafter(T x, T y) { return nextafter((float)x, (float)y); }

#builtin componentwise through_float T=double
T fma(T a, T b, T c) { return fma((float)a, (float)b, (float)c); }

#builtin through_float T=half,double N=1,2,3,4
T length($T$N p) { return length(convert_float$N(p)); }

#builtin through_float T=half,double N=1,2,3,4
T distance($T$N a, $T$N b) { return distance(convert_float$N(a), convert_float$N(b)); }

#builtin through_float T=half,double N=1,2,3,4
$T$N normalize($T$N p) { return convert_$T$N(normalize(convert_float$N(p))); }
