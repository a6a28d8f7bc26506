// Each kind of C11 atomic function, on global, local and private objects.
/*!
[config]
name: c11-atomics-each
kernel_name: test
build_options: -cl-std=CL3.0

[test]
name: values
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_in: 0 buffer int[4] 100 0 -1 0
arg_out: 0 buffer int[4] 72 -7 -256 16
arg_out: 1 buffer int[7] 1 7 0 9 1 12 5
!*/

kernel void test(global atomic_int *far, global int *out)
{
    local atomic_flag flag;
    local atomic_uint winners, highest;
    local atomic_float real;
    int id = get_local_id(0);
    if (id == 0) {
        atomic_flag_clear(&flag);
        atomic_init(&winners, 0);
        atomic_store(&real, 2.5f);
    }
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    atomic_fetch_sub(far, id);
    atomic_fetch_min_explicit(far + 1, -id, memory_order_relaxed);
    atomic_fetch_and_explicit(far + 2, ~(1 << id), memory_order_acq_rel, memory_scope_device);
    int seen = atomic_load_explicit(far + 3, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(far + 3, &seen, seen + 2)) {}
    if (!atomic_flag_test_and_set(&flag)) atomic_fetch_add(&winners, 1);
    atomic_fetch_max(&highest, id);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (id > 0) return;
    out[0] = atomic_load(&winners);
    out[1] = atomic_load(&highest);
    atomic_int own = ATOMIC_VAR_INIT(9);
    int expected = 3;
    out[2] = atomic_compare_exchange_strong(&own, &expected, 4);
    out[3] = expected;
    out[4] = atomic_compare_exchange_strong(&own, &expected, 4);
    atomic_fetch_xor(&own, 8);
    out[5] = atomic_load(&own);
    out[6] = 2 * atomic_exchange(&real, 0.0f);
}
