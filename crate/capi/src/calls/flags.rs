//! The flags of memory objects.

use crate::boundary::error::{Result, fail};
use crate::boundary::host::HostPointer;
use opencl_sys::*;
use webcl_runtime::MemoryAccess;

const KERNEL_ACCESS: u64 = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: u64 = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const HOST_POINTER: u64 = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// No two of the flags contradict each other.
#[derive(Clone, Copy)]
pub struct Flags(u64);

impl Flags {
    pub fn new(bits: u64) -> Result<Flags> {
        let uses_and_allocates =
            bits & CL_MEM_USE_HOST_PTR != 0 && bits & HOST_POINTER != CL_MEM_USE_HOST_PTR;
        if bits & !(KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER) != 0
            || (bits & KERNEL_ACCESS).count_ones() > 1
            || (bits & HOST_ACCESS).count_ones() > 1
            || uses_and_allocates
        {
            fail!(CL_INVALID_VALUE, "the memory flags {bits:#x} are unknown or contradict each other");
        }
        Ok(Flags(if bits == 0 { CL_MEM_READ_WRITE } else { bits }))
    }

    /// Gives the flags of a sub-buffer or of an image over a buffer, which inherit what `bits` leave open.
    pub fn of_view(self, bits: u64) -> Result<Flags> {
        Flags::new(bits)?;
        if bits & HOST_POINTER != 0 {
            fail!(CL_INVALID_VALUE, "a view of a buffer takes its host pointer from the buffer");
        }
        let inherited =
            [KERNEL_ACCESS, HOST_ACCESS, HOST_POINTER].into_iter().filter(|group| bits & group == 0);
        let view = Flags(inherited.fold(bits, |all, group| all | self.0 & group));
        if (view.host_reads() && !self.host_reads()) || (view.host_writes() && !self.host_writes()) {
            fail!(
                CL_INVALID_VALUE,
                "a view of a buffer cannot allow the host an access that the buffer does not"
            );
        }
        Ok(view)
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    pub fn access(self) -> MemoryAccess {
        MemoryAccess::from_flags(self.0 & KERNEL_ACCESS).unwrap_or(MemoryAccess::ReadWrite)
    }

    pub fn uses_host_pointer(self) -> bool {
        self.0 & CL_MEM_USE_HOST_PTR != 0
    }

    pub fn check_host_pointer(self, pointer: HostPointer) -> Result<()> {
        if pointer.is_null() != (self.0 & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) == 0) {
            fail!(
                CL_INVALID_HOST_PTR,
                "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR"
            );
        }
        Ok(())
    }

    fn host_reads(self) -> bool {
        self.0 & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) == 0
    }

    fn host_writes(self) -> bool {
        self.0 & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS) == 0
    }

    pub fn check_host_reads(self) -> Result<()> {
        if !self.host_reads() {
            fail!(CL_INVALID_OPERATION, "the memory object's flags do not let the host read it");
        }
        Ok(())
    }

    pub fn check_host_writes(self) -> Result<()> {
        if !self.host_writes() {
            fail!(CL_INVALID_OPERATION, "the memory object's flags do not let the host write to it");
        }
        Ok(())
    }
}
