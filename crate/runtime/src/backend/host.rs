//! The host's side of a transfer. In a browser, bytes go straight between an array and the device, and not
//! through this module's own memory.

use super::rect::Rect;
use crate::report::error::{Result, fail};
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

/// A view of bytes, which lasts for one call.
#[derive(Clone)]
pub enum Data<'a> {
    Bytes(&'a [u8]),
    #[cfg(target_arch = "wasm32")]
    Array(js_sys::Uint8Array),
}

impl<'a> Data<'a> {
    pub fn size(&self) -> u64 {
        match self {
            Data::Bytes(bytes) => bytes.len() as u64,
            #[cfg(target_arch = "wasm32")]
            Data::Array(array) => array.length().into(),
        }
    }

    pub fn part(&self, range: Range<u64>) -> Data<'a> {
        match self {
            Data::Bytes(bytes) => Data::Bytes(&bytes[range.start as usize..range.end as usize]),
            #[cfg(target_arch = "wasm32")]
            Data::Array(array) => Data::Array(array.subarray(range.start as u32, range.end as u32)),
        }
    }

    /// Copies all the bytes to the start of `target`.
    pub fn copy_to(&self, target: &mut [u8]) {
        let target = &mut target[..self.size() as usize];
        match self {
            Data::Bytes(bytes) => target.copy_from_slice(bytes),
            #[cfg(target_arch = "wasm32")]
            Data::Array(array) => array.copy_to(target),
        }
    }

    /// Copies all the bytes into `target`, from `offset` on.
    #[cfg(target_arch = "wasm32")]
    pub fn copy_to_array(&self, target: &js_sys::Uint8Array, offset: u32) {
        match self {
            Data::Bytes(bytes) => target.subarray(offset, offset + bytes.len() as u32).copy_from(bytes),
            Data::Array(array) => target.set(array, offset),
        }
    }
}

/// Memory that the host lends to a read or a write until its event completes.
///
/// The runtime keeps no view between calls, so the memory may move in between. Every range that it passes
/// is within [`HostMemory::size`].
pub trait HostMemory {
    /// Gives the present size in bytes, which may have shrunk since the command was enqueued.
    fn size(&self) -> u64;
    /// Gives an address space, and the address of the first byte in it. Memories that overlap agree on both.
    fn address(&self) -> (u32, u64);
    fn view(&self, range: Range<u64>, look: &mut dyn FnMut(Data) -> Result<()>) -> Result<()>;
    /// Gives a copy of some bytes, which the host cannot change.
    fn snapshot(&self, range: Range<u64>) -> Result<Rc<dyn HostMemory>> {
        let copy = HostBytes::zeros(range.end - range.start)?;
        self.view(range, &mut |data| copy.store(0, data))?;
        Ok(copy)
    }
    fn store(&self, offset: u64, data: Data) -> Result<()>;
    /// The runtime calls this when a read has stored all its bytes, just before its event completes.
    fn commit(&self) -> Result<()> {
        Ok(())
    }
}

/// Host memory that the runtime's own heap holds. Its size never changes while it is lent.
pub struct HostBytes(pub RefCell<Vec<u8>>);

impl HostBytes {
    pub fn zeros(size: u64) -> Result<Rc<HostBytes>> {
        let mut bytes = Vec::new();
        if !usize::try_from(size).is_ok_and(|size| bytes.try_reserve_exact(size).is_ok()) {
            fail!(OutOfHostMemory, "there is no room for a copy of {size} bytes");
        }
        bytes.resize(size as usize, 0);
        Ok(Rc::new(HostBytes(bytes.into())))
    }

    pub fn copy_of(bytes: &[u8]) -> Result<Rc<HostBytes>> {
        let copy = HostBytes::zeros(bytes.len() as u64)?;
        copy.store(0, Data::Bytes(bytes))?;
        Ok(copy)
    }
}

impl HostMemory for HostBytes {
    fn size(&self) -> u64 {
        self.0.borrow().len() as u64
    }

    fn address(&self) -> (u32, u64) {
        (0, self.0.borrow().as_ptr().addr() as u64)
    }

    fn view(&self, range: Range<u64>, look: &mut dyn FnMut(Data) -> Result<()>) -> Result<()> {
        look(Data::Bytes(&self.0.borrow()).part(range))
    }

    fn store(&self, offset: u64, data: Data) -> Result<()> {
        data.copy_to(&mut self.0.borrow_mut()[offset as usize..]);
        Ok(())
    }
}

/// The bytes of host memory that a transfer covers.
#[derive(Clone)]
pub struct HostRegion {
    pub memory: Rc<dyn HostMemory>,
    pub rect: Rect,
}

impl HostRegion {
    fn check_size(&self) -> Result<()> {
        if self.memory.size() < self.rect.span().end {
            fail!(InvalidValue, "the array was detached or shrunk before the transfer had ended");
        }
        Ok(())
    }

    /// Gives the address space, and the addresses from the first byte to the last.
    pub fn addresses(&self) -> (u32, Range<u64>) {
        let (space, address) = self.memory.address();
        (space, self.rect.shifted(address).span())
    }

    /// Shows `look` some bytes, and where the region is among them.
    pub fn view(&self, look: &mut dyn FnMut(Data, Rect) -> Result<()>) -> Result<()> {
        self.check_size()?;
        self.memory.view(self.rect.span(), &mut |data| look(data, Rect { start: 0, ..self.rect }))
    }

    pub fn snapshot(&self) -> Result<HostRegion> {
        self.check_size()?;
        Ok(HostRegion {
            memory: self.memory.snapshot(self.rect.span())?,
            rect: Rect { start: 0, ..self.rect },
        })
    }

    /// Fills the region from the rectangle `from` of `data`.
    pub fn store(&self, data: &Data, from: Rect) -> Result<()> {
        self.check_size()?;
        let mut runs = from.runs(self.rect).filter(|(run, _)| !run.is_empty());
        runs.try_for_each(|(from, to)| self.memory.store(to.start, data.part(from)))
    }
}
