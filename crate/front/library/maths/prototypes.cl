// The overloads for double and half, which type-check but cannot run.

#builtin lanewise T=double,half F=acos,acosh,acospi,asin,asinh,asinpi,atan,atanh,atanpi,cbrt,ceil,cos,cosh
T $F(T x);

#builtin lanewise T=double,half F=cospi,erf,erfc,exp,exp2,exp10,expm1,fabs,floor,lgamma,log,log2,log10,log1p
T $F(T x);

#builtin lanewise T=double,half F=logb,rint,round,rsqrt,sin,sinh,sinpi,sqrt,tan,tanh,tanpi,tgamma,trunc
T $F(T x);

#builtin lanewise T=double,half F=atan2,atan2pi,copysign,fdim,fmod,hypot,maxmag,minmag,nextafter
T $F(T x, T y);

#builtin lanewise T=double,half F=pow,powr,remainder
T $F(T x, T y);

#builtin lanewise broadcast=1 T=double,half F=fmax,fmin
T $F(T x, T y);

#builtin lanewise T=double,half F=fma,mad
T $F(T a, T b, T c);

#builtin lanewise T=double,half F=pown,rootn
T $F(T x, int n);

#builtin lanewise broadcast=1 T=double,half
T ldexp(T x, int n);

#builtin lanewise T=double,half
int ilogb(T x);

#builtin lanewise T:U=double:ulong,half:ushort
T nan(U code);

#builtin lanewise T=double,half S=private,local,global F=fract,modf,sincos
T $F(T x, S T *second);

#builtin lanewise T=double,half S=private,local,global F=frexp,lgamma_r
T $F(T x, S int *second);

#builtin lanewise T=double,half S=private,local,global
T remquo(T x, T y, S int *quotient);
