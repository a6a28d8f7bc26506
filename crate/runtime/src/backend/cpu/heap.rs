//! Shares one WebAssembly memory out among a device's buffers.

use super::engine::Memory;
use crate::backend::dispatch::Allocation;
use crate::report::error::{Result, fail};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use webcl_cpu::{MAX_PAGES, OVERREAD_BYTES, ZERO_BYTES};
use webcl_ir::order::gather;

const PAGE_BYTES: u64 = 1 << 16;
/// Threads that write to different blocks share no cache line.
const ALIGNMENT: u64 = 128;

pub struct Heap {
    pub memory: Memory,
    /// This has the size of each gap, by its start. No two gaps touch. The last reaches as far as the memory can grow.
    gaps: RefCell<BTreeMap<u64, u64>>,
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
    pub fn new() -> Result<Rc<Heap>> {
        let start = u64::from(ZERO_BYTES) + ALIGNMENT;
        let end = u64::from(MAX_PAGES - 1) * PAGE_BYTES;
        let gaps = RefCell::new(gather([(start, end - start)]));
        Ok(Rc::new(Heap { memory: Memory::new()?, gaps, untouched: start.into() }))
    }

    /// Gives a block that holds zeros.
    pub fn allocate(self: &Rc<Self>, bytes: u64) -> Result<Block> {
        let size = bytes.max(1).next_multiple_of(ALIGNMENT);
        let mut gaps = self.gaps.borrow_mut();
        let fitting = gaps.iter().map(|(&start, &room)| (start, room)).find(|&(_, room)| room >= size);
        let pages = |start: u64| (start + size + u64::from(OVERREAD_BYTES)).div_ceil(PAGE_BYTES);
        let Some((start, room)) = fitting.filter(|&(start, _)| self.memory.grow_to(pages(start))) else {
            fail!(
                MemObjectAllocationFailure,
                "the CPU device has no room for {bytes} more bytes; release some buffers"
            );
        };
        gaps.remove(&start);
        gaps.extend((room > size).then_some((start + size, room - size)));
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
        let size = self.size + gaps.remove(&(start + self.size)).unwrap_or(0);
        match gaps.range_mut(..start).next_back() {
            Some((before, room)) if before + *room == start => *room += size,
            _ => _ = gaps.insert(start, size),
        }
    }
}
