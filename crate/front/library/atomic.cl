// Atomic functions (OpenCL 1.2, 6.12.11), also under the `atom_` names of the 1.0 extensions.

#builtin P=atomic,atom F=add,sub,xchg,min,max,and,or,xor T=int,uint S=global,local
T $P_$F(volatile S T *p, T value) { return __atomic_$F(p, value); }

#builtin P=atomic,atom F:STEP=inc:add,dec:sub T=int,uint S=global,local
T $P_$F(volatile S T *p) { return __atomic_$STEP(p, (T)1); }

#builtin P=atomic,atom T=int,uint S=global,local
T $P_cmpxchg(volatile S T *p, T expected, T value) { return __atomic_cmpxchg(p, expected, value); }

#builtin P=atomic,atom S=global,local
float $P_xchg(volatile S float *p, float value) {
    return as_float(__atomic_xchg((volatile S uint *)p, as_uint(value)));
}

#builtin F=add,sub,xchg,min,max,and,or,xor T=long,ulong S=global,local
T atom_$F(volatile S T *p, T value);

#builtin F=inc,dec T=long,ulong S=global,local
T atom_$F(volatile S T *p);

#builtin T=long,ulong S=global,local
T atom_cmpxchg(volatile S T *p, T expected, T value);
