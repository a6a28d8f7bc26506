// The atomic functions of OpenCL C 2.0 (3.0, 6.15.12).
//
// The IR's atomics are relaxed and have the device's scope, which serves every smaller one. A stronger order
// adds fences. A load is an `or` with zero, so that every pass and the race check know it for an atomic.

#builtin not_in_webcl
void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    if (order != memory_order_relaxed && scope != memory_scope_work_item) __fence();
}

#builtin
void __release(memory_order order) { if (order >= memory_order_release) __fence(); }

#builtin
void __acquire(memory_order order) { if (order != memory_order_relaxed && order != memory_order_release) __fence(); }

#builtin not_in_webcl T=@atomic_values
void atomic_init(volatile generic T *p, T value) { *(generic T *)p = value; }

// Each of these takes a value and gives the old one.

#builtin T=int,uint,long,ulong F=add,sub,or,xor,and,min,max
T __relaxed_fetch_$F(volatile generic T *p, T value) { return __atomic_$F(p, value); }

#builtin T=@atomic_values U=unsigned(T)
T __relaxed_exchange(volatile generic T *p, T value) { return as_$T(__atomic_xchg((generic U *)p, as_$U(value))); }

// These are for `cl_ext_float_atomics`. An attempt fails only because another work-item's has succeeded.
#builtin T=float,double U=unsigned(T) F=add,sub,min,max
T __relaxed_fetch_$F(volatile generic T *p, T value) {
    generic U *bits = (generic U *)p;
    U seen = __atomic_or(bits, 0), guess;
    do {
        guess = seen;
        seen = __atomic_cmpxchg(bits, guess, as_$U(__combine_$F(as_$T(guess), value)));
    } while (seen != guess);
    return as_$T(seen);
}

#builtin T=float,double F:OP=add:+,sub:-
T __combine_$F(T a, T b) { return a OP b; }

// Of two zeros, the negative one is the lesser.
#builtin T=float,double U=unsigned(T) F:OP=min:|,max:&
T __combine_$F(T a, T b) { return a == b ? as_$T(as_$U(a) OP as_$U(b)) : f$F(a, b); }

#builtin not_in_webcl T=@atomic_values F=updates(T)
T atomic_$F_explicit(volatile generic T *p, T value, memory_order order, memory_scope scope) {
    __release(order);
    T old = __relaxed_$F(p, value);
    __acquire(order);
    return old;
}

#builtin not_in_webcl T=@atomic_values F=updates(T)
T atomic_$F_explicit(volatile generic T *p, T value, memory_order order) {
    return atomic_$F_explicit(p, value, order, memory_scope_device);
}

#builtin not_in_webcl T=@atomic_values F=updates(T)
T atomic_$F(volatile generic T *p, T value) { return atomic_$F_explicit(p, value, memory_order_seq_cst); }

#builtin not_in_webcl T=@atomic_values U=unsigned(T)
T atomic_load_explicit(const volatile generic T *p, memory_order order, memory_scope scope) {
    return as_$T(atomic_fetch_or_explicit((generic U *)p, (U)0, order));
}

#builtin not_in_webcl T=@atomic_values
T atomic_load_explicit(const volatile generic T *p, memory_order order) {
    return atomic_load_explicit(p, order, memory_scope_device);
}

#builtin not_in_webcl T=@atomic_values
T atomic_load(const volatile generic T *p) { return atomic_load_explicit(p, memory_order_seq_cst); }

#builtin not_in_webcl T=@atomic_values
void atomic_store_explicit(volatile generic T *p, T value, memory_order order, memory_scope scope) {
    atomic_exchange_explicit(p, value, order);
}

#builtin not_in_webcl T=@atomic_values
void atomic_store_explicit(volatile generic T *p, T value, memory_order order) { atomic_exchange_explicit(p, value, order); }

#builtin not_in_webcl T=@atomic_values
void atomic_store(volatile generic T *p, T value) { atomic_exchange(p, value); }

#builtin not_in_webcl K=strong,weak T=@atomic_values U=unsigned(T)
bool atomic_compare_exchange_$K_explicit(volatile generic T *p, generic T *expected, T value, memory_order success,
                                         memory_order failure, memory_scope scope) {
    U guess = as_$U(*expected);
    __release(success);
    U old = __atomic_cmpxchg((generic U *)p, guess, as_$U(value));
    __acquire(success);
    __acquire(failure);
    if (old != guess) *expected = as_$T(old);
    return old == guess;
}

#builtin not_in_webcl K=strong,weak T=@atomic_values
bool atomic_compare_exchange_$K_explicit(volatile generic T *p, generic T *expected, T value, memory_order success,
                                         memory_order failure) {
    return atomic_compare_exchange_$K_explicit(p, expected, value, success, failure, memory_scope_device);
}

#builtin not_in_webcl K=strong,weak T=@atomic_values
bool atomic_compare_exchange_$K(volatile generic T *p, generic T *expected, T value) {
    return atomic_compare_exchange_$K_explicit(p, expected, value, memory_order_seq_cst, memory_order_seq_cst);
}

#builtin not_in_webcl F:R:VALUE=test_and_set:bool:1,clear:void:0
R atomic_flag_$F_explicit(volatile generic atomic_flag *p, memory_order order, memory_scope scope) {
    return (R)atomic_exchange_explicit(p, VALUE, order);
}

#builtin not_in_webcl F:R=test_and_set:bool,clear:void
R atomic_flag_$F_explicit(volatile generic atomic_flag *p, memory_order order) {
    return atomic_flag_$F_explicit(p, order, memory_scope_device);
}

#builtin not_in_webcl F:R=test_and_set:bool,clear:void
R atomic_flag_$F(volatile generic atomic_flag *p) { return atomic_flag_$F_explicit(p, memory_order_seq_cst); }
