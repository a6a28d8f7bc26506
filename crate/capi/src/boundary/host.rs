//! Host memory that commands read and write after their call has returned.

use super::error::{Result, fail};
use super::pointer::In;
use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::any::Any;
use std::ops::Range;
use std::rc::Rc;
use webcl_runtime::{Data, HostBytes, HostMemory, SUB_BUFFER_ALIGNMENT};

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
    pub fn bytes<'a>(self, range: Range<u64>) -> &'a [u8] {
        // SAFETY: see the type's comment.
        unsafe { std::slice::from_raw_parts(self.offset(range.start).0, (range.end - range.start) as usize) }
    }
}

struct Lent {
    start: HostPointer,
    _owner: Option<Rc<dyn Any>>,
}

impl HostMemory for Lent {
    /// C does not tell the size, so only the address space limits it.
    fn size(&self) -> u64 {
        (usize::MAX - self.start.0.addr()).min(isize::MAX as usize) as u64
    }

    fn address(&self) -> (u32, u64) {
        (0, self.start.0.addr() as u64)
    }

    fn view(
        &self,
        range: Range<u64>,
        look: &mut dyn FnMut(Data) -> webcl_runtime::Result<()>,
    ) -> webcl_runtime::Result<()> {
        look(Data::Bytes(self.start.bytes(range)))
    }

    fn snapshot(&self, range: Range<u64>) -> webcl_runtime::Result<Rc<dyn HostMemory>> {
        Ok(HostBytes::copy_of(self.start.bytes(range))?)
    }

    fn store(&self, offset: u64, Data::Bytes(bytes): Data) -> webcl_runtime::Result<()> {
        // SAFETY: see `HostPointer`.
        unsafe { self.start.offset(offset).0.copy_from(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }
}

/// Zeros that the driver allocates for the host to use. The system commits their pages only when they are touched.
pub struct HostAllocation {
    block: *mut u8,
    layout: Layout,
}

impl HostAllocation {
    pub fn new(size: u64) -> Result<HostAllocation> {
        // With a larger alignment than `calloc`'s, the allocator would write the zeros itself.
        let layout = Layout::array::<u8>((size + SUB_BUFFER_ALIGNMENT) as usize).ok();
        // SAFETY: the size is above zero.
        let allocated = layout.map(|layout| (unsafe { alloc_zeroed(layout) }, layout));
        let Some((block, layout)) = allocated.filter(|(block, _)| !block.is_null()) else {
            fail!(CL_OUT_OF_HOST_MEMORY, "there is no room for {size} bytes on the host");
        };
        Ok(HostAllocation { block, layout })
    }

    /// Gives the first byte, which is aligned for every type of OpenCL's.
    pub fn start(&self) -> HostPointer {
        HostPointer(self.block.map_addr(|address| address.next_multiple_of(SUB_BUFFER_ALIGNMENT as usize)))
    }
}

impl Drop for HostAllocation {
    fn drop(&mut self) {
        // SAFETY: the block was allocated with this layout.
        unsafe { dealloc(self.block, self.layout) }
    }
}
