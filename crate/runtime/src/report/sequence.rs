//! Sequence numbers, which order the things that happen on the host and also serve as ids.

use std::sync::atomic::{AtomicU64, Ordering};

/// Gives a number above zero and above all earlier ones.
pub fn next_sequence() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
