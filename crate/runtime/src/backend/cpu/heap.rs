//! Shares one WebAssembly memory out among a device's buffers.

use super::engine::Memory;
use crate::backend::dispatch::Allocation;
use crate::report::error::{Result, fail};
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use webcl_cpu::{MAX_PAGES, OVERREAD_BYTES, ZERO_BYTES};

const PAGE_BYTES: u64 = 1 << 16;
/// Threads that write to different blocks share no cache line.
const ALIGNMENT: u64 = 128;

/// A large block is this much longer, so that equal indices in buffers of a round size fall in different sets of a cache.
const STAGGER: u64 = 9 * ALIGNMENT;

pub struct Heap {
    pub memory: Memory,
    /// The gaps rise, and no two touch. The last reaches as far as the memory can grow.
    gaps: RefCell<Vec<Range<u64>>>,
    /// From here on, the memory has never been used.
    untouched: Cell<u64>,
}

/// A block returns to its heap when dropped.
pub struct Block {
    heap: Rc<Heap>,
    pub address: u32,
    pub size: u64,
}

pub fn address_of(allocation: &Allocation) -> u32 {
    allocation.downcast_ref::<Block>().expect("a device gets only its own memory").address
}

impl Heap {
    pub fn new(memory: Memory) -> Rc<Heap> {
        let start = u64::from(ZERO_BYTES) + ALIGNMENT;
        let end = u64::from(MAX_PAGES - 1) * PAGE_BYTES;
        let gaps = RefCell::new(Vec::from([Range { start, end }]));
        Rc::new(Heap { memory, gaps, untouched: start.into() })
    }

    /// Gives a block that holds zeros.
    pub fn allocate(self: &Rc<Self>, bytes: u64) -> Result<Block> {
        let size = bytes.max(1).next_multiple_of(ALIGNMENT) + if bytes >= PAGE_BYTES { STAGGER } else { 0 };
        let mut gaps = self.gaps.borrow_mut();
        let fitting = gaps.iter().position(|gap| gap.end - gap.start >= size);
        let pages = |start: u64| (start + size + u64::from(OVERREAD_BYTES)).div_ceil(PAGE_BYTES);
        let Some(index) = fitting.filter(|&index| self.memory.grow_to(pages(gaps[index].start))) else {
            fail!(
                MemObjectAllocationFailure,
                "the CPU device has no room for {bytes} more bytes; release some buffers"
            );
        };
        let start = gaps[index].start;
        gaps[index].start += size;
        if gaps[index].is_empty() {
            gaps.remove(index);
        }
        let used = self.untouched.get().saturating_sub(start).min(size);
        self.memory.clear(start as u32, used as u32);
        self.untouched.update(|untouched| untouched.max(start + size));
        Ok(Block { heap: self.clone(), address: start as u32, size })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let mut gaps = self.heap.gaps.borrow_mut();
        let start = u64::from(self.address);
        let mut end = start + self.size;
        let index = gaps.partition_point(|gap| gap.start < start);
        if gaps.get(index).is_some_and(|after| after.start == end) {
            end = gaps.remove(index).end;
        }
        match gaps[..index].last_mut() {
            Some(before) if before.end == start => before.end = end,
            _ => gaps.insert(index, start..end),
        }
    }
}
