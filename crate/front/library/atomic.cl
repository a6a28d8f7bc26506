// Atomic functions (OpenCL 1.2, 6.12.11), also under the `atom_` names of the 1.0 extensions, which
// alone take 64 bits.

#builtin P:T=@atomics F=add,sub,xchg,min,max,and,or,xor S=global,local
T $P_$F(volatile S T *p, T value) { return __atomic_$F(p, value); }

#builtin P:T=@atomics F:STEP=inc:add,dec:sub S=global,local
T $P_$F(volatile S T *p) { return __atomic_$STEP(p, (T)1); }

#builtin P:T=@atomics S=global,local
T $P_cmpxchg(volatile S T *p, T expected, T value) { return __atomic_cmpxchg(p, expected, value); }

#builtin P=atomic,atom S=global,local
float $P_xchg(volatile S float *p, float value) {
    return as_float(__atomic_xchg((volatile S uint *)p, as_uint(value)));
}
