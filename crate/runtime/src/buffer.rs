//! Buffers and sub-buffers.

use crate::Result;
use crate::backend::Allocation;
use crate::circle::Circle;
use crate::error::fail;
use std::cell::Cell;
use std::rc::Rc;

/// A sub-buffer starts at a multiple of this many bytes, the size of OpenCL's largest type.
pub const SUB_BUFFER_ALIGNMENT: u64 = 128;

/// Bytes on a device. Clones are handles to the same bytes, which are freed with the last handle.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub(crate) device: u64,
    pub(crate) allocation: Allocation,
    pub(crate) history: Rc<History>,
    pub(crate) origin: u32,
    pub(crate) size: u32,
}

/// What last happened to an allocation, by the tickets of the commands.
#[derive(Debug, Default)]
pub(crate) struct History {
    pub size: u32,
    /// The latest launch on which its contents may depend.
    pub launch: Cell<u64>,
    pub circle: Circle,
    pub host_write: Cell<u64>,
}

impl Buffer {
    pub fn size(&self) -> u64 {
        self.size.into()
    }

    /// Where a sub-buffer starts in the buffer that was allocated.
    pub fn origin(&self) -> u64 {
        self.origin.into()
    }

    /// A view of some of these bytes, which a kernel cannot leave.
    pub fn sub_buffer(&self, origin: u64, size: u64) -> Result<Buffer> {
        if size == 0 {
            fail!(InvalidValue, "a sub-buffer needs at least one byte");
        }
        let part = self.part(origin, size)?;
        if !origin.is_multiple_of(SUB_BUFFER_ALIGNMENT) {
            fail!(
                MisalignedSubBufferOffset,
                "a sub-buffer must start at a multiple of {SUB_BUFFER_ALIGNMENT} bytes, not at {origin}"
            );
        }
        Ok(part)
    }

    pub(crate) fn note_host_write(&self) {
        self.history.host_write.set(crate::launch::ticket());
        if self.size == self.history.size {
            self.history.launch.set(0);
        }
    }

    /// Like a sub-buffer, but at any byte and perhaps empty.
    pub(crate) fn part(&self, offset: u64, size: u64) -> Result<Buffer> {
        if offset.saturating_add(size) > self.size() {
            fail!(InvalidValue, "{size} bytes at offset {offset} overrun a buffer of {} bytes", self.size);
        }
        Ok(Buffer { origin: self.origin + offset as u32, size: size as u32, ..self.clone() })
    }

    pub(crate) fn end(&self) -> u32 {
        self.origin + self.size
    }

    pub(crate) fn shares_allocation(&self, other: &Buffer) -> bool {
        Rc::ptr_eq(&self.allocation, &other.allocation)
    }

    pub(crate) fn overlaps(&self, other: &Buffer) -> bool {
        self.shares_allocation(other) && self.origin < other.end() && other.origin < self.end()
    }
}

/// Buffers are equal if they are the very same bytes.
impl PartialEq for Buffer {
    fn eq(&self, other: &Buffer) -> bool {
        self.shares_allocation(other) && (self.origin, self.size) == (other.origin, other.size)
    }
}
