//! Host memory that commands read and write after their call has returned.

use super::caller;
use super::error::{Result, fail};
use super::pointer::In;
use std::any::Any;
use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;
use webcl_runtime::{Data, HostMemory, SUB_BUFFER_ALIGNMENT};

/// A `void *` to memory that stays valid for as long as the specification asks: until a transfer's event
/// completes, or a memory object that was made over it is destroyed.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct HostPointer(*mut u8);

impl Default for HostPointer {
    fn default() -> HostPointer {
        HostPointer(std::ptr::null_mut())
    }
}

impl HostPointer {
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn offset(self, bytes: u64) -> HostPointer {
        HostPointer(self.0.wrapping_add(bytes as usize))
    }

    pub fn as_input<T: Copy>(self) -> In<T> {
        In(self.0.cast())
    }

    /// Lends the memory to commands, which keep its `owner` alive.
    pub fn lend(self, owner: Option<Rc<dyn Any>>) -> Result<Rc<dyn HostMemory>> {
        if self.is_null() {
            fail!(CL_INVALID_VALUE, "the host pointer cannot be null");
        }
        Ok(Rc::new(Lent { start: self, _owner: owner }))
    }

    /// Gives bytes that the caller has promised are there. The view must not outlive the call.
    pub fn view<'a>(self, range: Range<u64>) -> Data<'a> {
        // SAFETY: see the type's comment.
        unsafe { caller::view(self.offset(range.start).0, (range.end - range.start) as usize) }
    }

    /// Gives the first bytes, for the driver itself to read during the call.
    pub fn bytes<'a>(self, length: usize) -> Cow<'a, [u8]> {
        // SAFETY: see the type's comment.
        unsafe { caller::bytes(self.0, length) }
    }
}

/// The runtime's own memory is space 0, which is also the caller's unless that is another wasm module.
const ADDRESS_SPACE: u32 = cfg!(target_arch = "wasm32") as u32;

struct Lent {
    start: HostPointer,
    _owner: Option<Rc<dyn Any>>,
}

impl HostMemory for Lent {
    /// C does not tell the size, so only the address space limits it.
    fn size(&self) -> u64 {
        caller::room_after(self.start.0) as u64
    }

    fn address(&self) -> (u32, u64) {
        (ADDRESS_SPACE, self.start.0.addr() as u64)
    }

    fn view(
        &self,
        range: Range<u64>,
        look: &mut dyn FnMut(Data) -> webcl_runtime::Result<()>,
    ) -> webcl_runtime::Result<()> {
        look(self.start.view(range))
    }

    fn store(&self, offset: u64, data: Data) -> webcl_runtime::Result<()> {
        // SAFETY: see `HostPointer`.
        unsafe { caller::write(self.start.offset(offset).0, data) };
        Ok(())
    }
}

/// Zeros that the driver allocates for the host to use.
pub struct HostAllocation {
    block: *mut u8,
    size: usize,
}

impl HostAllocation {
    pub fn new(size: u64) -> Result<HostAllocation> {
        // With a larger alignment than `calloc`'s, the allocator would write the zeros itself.
        let padded = usize::try_from(size + SUB_BUFFER_ALIGNMENT).ok();
        // SAFETY: the size is above zero.
        let allocated = padded.map(|size| (unsafe { caller::allocate(size) }, size));
        let Some((block, size)) = allocated.filter(|(block, _)| !block.is_null()) else {
            fail!(CL_OUT_OF_HOST_MEMORY, "there is no room for {size} bytes on the host");
        };
        Ok(HostAllocation { block, size })
    }

    /// Gives a C string.
    pub fn of_text(text: &str) -> Result<HostAllocation> {
        let allocation = HostAllocation::new(text.len() as u64 + 1)?;
        // SAFETY: the allocation has room for the text.
        unsafe { caller::write(allocation.start().0, Data::Bytes(text.as_bytes())) };
        Ok(allocation)
    }

    /// Gives the first byte, which is aligned for every type of OpenCL's.
    pub fn start(&self) -> HostPointer {
        HostPointer(self.block.map_addr(|address| address.next_multiple_of(SUB_BUFFER_ALIGNMENT as usize)))
    }
}

impl Drop for HostAllocation {
    fn drop(&mut self) {
        // SAFETY: the block was allocated with this size.
        unsafe { caller::free(self.block, self.size) }
    }
}
