use crate::{Host, code, kernel};
use webcl_runtime::{Arg, Code, Range};

/// The cycles go through 40 GB in all, ten times what the device can address.
#[test]
fn released_memory_is_used_again_and_starts_as_zero() {
    let host = Host::new();
    let k = kernel(
        "kernel void k(global uint *p, global uint *seen) { *seen |= p[999]; p[999] = 7; seen[1]++; }",
    );
    let seen = host.zeros(2);
    for cycle in 0..10_000 {
        host.launch(
            &k,
            &[Arg::Buffer(&host.zeros((1 << 20) + cycle % 7 * 100)), Arg::Buffer(&seen)],
            Range::new(&[1]),
        );
    }
    assert_eq!(host.words(&seen), [0, 10_000]);
}

#[test]
fn a_buffer_that_does_not_fit_leaves_the_others_intact() {
    let host = Host::new();
    let small = host.buffer([1, 2, 3]);
    let large = [0, 1].map(|_| host.queue.context().create_buffer(1900 << 20).unwrap());
    assert_eq!(code(host.queue.context().create_buffer(1 << 30)), Some(Code::MemObjectAllocationFailure));
    assert_eq!(code(host.queue.context().create_buffer(1 << 31)), Some(Code::InvalidBufferSize));

    let k = kernel(
        "kernel void k(global uint *p, global uint *far) { far[(475 << 20) - 1] = p[1]; p[0] = far[(475 << 20) - 1 + p[2] - 3]; }",
    );
    host.launch(&k, &[Arg::Buffer(&small), Arg::Buffer(&large[1])], Range::new(&[1]));
    assert_eq!(host.words(&small), [2, 2, 3]);
}
