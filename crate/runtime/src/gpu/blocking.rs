//! Reads that block in a browser, through a route that the host supplies.
//!
//! WebGPU's verdicts on earlier calls cannot be had while the page is blocked. So each batch signs a *ledger*
//! on the device, which comes back with the data: one that has not signed has failed.

use super::Gpu;
use super::memory::Memory;
use crate::error::fail;
use crate::{Data, Result};
use std::cell::Cell;
use std::rc::Rc;

pub const LEDGER_BYTES: u32 = 1024;

/// Gives the first so many bytes of a buffer, as all that has been submitted leaves them.
pub type BlockingReader = Rc<dyn Fn(&wgpu::Buffer, u32) -> Result<Data<'static>>>;

pub struct Blocking {
    pub reader: BlockingReader,
    pub ledger: Rc<Memory>,
    pub is_on: Cell<bool>,
    /// The [`Faults::mark`](super::faults::Faults::mark) up to which the device is known to be done.
    pub reached: Cell<u64>,
}

/// Where a batch signs with the low half of its number.
pub fn line(batch: u64) -> u32 {
    (batch as u32).wrapping_mul(4) % LEDGER_BYTES
}

impl Gpu {
    pub fn can_block(&self) -> bool {
        super::NATIVE || self.blocking.get().is_some()
    }

    pub fn set_blocking(&self, is_on: bool) {
        self.blocking.get().into_iter().for_each(|blocking| blocking.is_on.set(is_on));
    }

    /// The first `size` bytes of `snapshot`, which has room after them for the ledger and one word.
    pub(super) fn fetch(
        &self,
        blocking: &Blocking,
        snapshot: &Rc<Memory>,
        size: u32,
    ) -> Result<Data<'static>> {
        let (proof, end) = (self.new_id() as u32, size + LEDGER_BYTES);
        self.submit()?;
        self.copy_words(&blocking.ledger, 0..LEDGER_BYTES, snapshot, size)?;
        self.store_word(snapshot, end, proof)?;
        let last = self.batch.borrow().number;
        self.submit()?;
        let data = (blocking.reader)(&snapshot.buffer, end + 4)?;
        let tail = data.part(size as usize..end as usize + 4).to_vec()?;
        let word = |at: u32| u32::from_le_bytes(tail.as_chunks().0[at as usize / 4]);
        if word(LEDGER_BYTES) != proof {
            fail!(OutOfResources, "could not read a buffer: the device is lost or out of memory");
        }
        self.faults
            .presume(|batch| batch == last || word(line(batch)).wrapping_sub(batch as u32) as i32 >= 0);
        blocking.reached.set(self.faults.mark());
        Ok(data.part(0..size as usize))
    }
}
