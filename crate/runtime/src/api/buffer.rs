//! Buffers and sub-buffers.

use super::context::Context;
use super::device::Device;
use crate::backend::gpu;
use crate::backend::host::Data;
use crate::backend::rect::Rect;
use crate::memory::layout::RectLayout;
use crate::memory::storage::{MemoryRange, Region, Storage};
use crate::report::error::{Result, fail};
use std::fmt;
use std::rc::Rc;

/// A sub-buffer starts at a multiple of this many bytes, the size of OpenCL's largest type.
pub const SUB_BUFFER_ALIGNMENT: u64 = 128;

/// What the host says that kernels do with some memory. It restricts neither them nor the host. A cast to `u64`
/// gives OpenCL's flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryAccess {
    ReadWrite = 1,
    WriteOnly = 2,
    ReadOnly = 4,
}

impl MemoryAccess {
    pub fn from_flags(flags: u64) -> Result<MemoryAccess> {
        Ok(match flags {
            1 => MemoryAccess::ReadWrite,
            2 => MemoryAccess::WriteOnly,
            4 => MemoryAccess::ReadOnly,
            _ => fail!(InvalidValue, "the flags must be MEM_READ_WRITE, MEM_READ_ONLY or MEM_WRITE_ONLY"),
        })
    }
}

/// Clones are handles to the same bytes, which are freed once no handle, kernel or command needs them.
#[derive(Clone)]
pub struct Buffer {
    pub(super) range: MemoryRange,
    pub(super) access: MemoryAccess,
    is_sub_buffer: bool,
}

impl Context {
    /// Gives a buffer of zeros.
    pub fn create_buffer(&self, size: u64) -> Result<Buffer> {
        Buffer::new(self, MemoryAccess::ReadWrite, size, None)
    }

    /// Gives a buffer that holds a copy of `bytes`.
    pub fn create_buffer_from(&self, bytes: &[u8]) -> Result<Buffer> {
        Buffer::new(self, MemoryAccess::ReadWrite, bytes.len() as u64, Some(Data::Bytes(bytes)))
    }
}

impl Buffer {
    /// Gives a buffer of zeros, or of a copy of the first `size` bytes of `data`.
    pub fn new(context: &Context, access: MemoryAccess, size: u64, data: Option<Data>) -> Result<Buffer> {
        Buffer::check_size(context, size)?;
        Buffer::allocate(context, access, Rect::linear(0, size), data)
    }

    pub fn check_size(context: &Context, size: u64) -> Result<()> {
        let most = context.devices()[0].info().max_buffer_bytes;
        if !(1..=most).contains(&size) {
            fail!(InvalidBufferSize, "a buffer on this device has from 1 to {most} bytes, not {size}");
        }
        Ok(())
    }

    /// Allocates as many bytes as `from` has, and copies them from there in `data`.
    pub(super) fn allocate(
        context: &Context,
        access: MemoryAccess,
        from: Rect,
        data: Option<Data>,
    ) -> Result<Buffer> {
        let needed = from.span().end;
        if let Some(size) = data.as_ref().map(Data::size).filter(|&size| size < needed) {
            fail!(InvalidHostPtr, "the data has {size} bytes, but must have {needed}");
        }
        let backend = context.devices()[0].backend();
        let storage = Storage::new(context.id, from.bytes() as u32, backend)?;
        if let Some(data) = data {
            backend.write(data, from, &storage.replica(backend)?, Rect::packed(from.size))?;
            storage.note_write(&**backend);
        }
        Ok(Buffer::whole(storage, access))
    }

    pub(super) fn whole(storage: Rc<Storage>, access: MemoryAccess) -> Buffer {
        Buffer { range: MemoryRange { origin: 0, size: storage.size, storage }, access, is_sub_buffer: false }
    }

    pub fn size(&self) -> u64 {
        self.range.size.into()
    }

    /// Tells where a sub-buffer starts in its parent.
    pub fn origin(&self) -> u64 {
        self.range.origin.into()
    }

    /// Gives a view of some of these bytes, which a kernel cannot leave.
    pub fn sub_buffer(&self, origin: u64, size: u64) -> Result<Buffer> {
        if self.is_sub_buffer {
            fail!(InvalidMemObject, "a sub-buffer cannot have sub-buffers");
        }
        if size == 0 {
            fail!(InvalidValue, "a sub-buffer needs at least one byte");
        }
        if origin.saturating_add(size) > self.size() {
            fail!(InvalidValue, "{size} bytes at offset {origin} overrun a buffer of {} bytes", self.size());
        }
        if !origin.is_multiple_of(SUB_BUFFER_ALIGNMENT) {
            fail!(
                MisalignedSubBufferOffset,
                "a sub-buffer must start at a multiple of {SUB_BUFFER_ALIGNMENT} bytes, not at {origin}"
            );
        }
        let range =
            MemoryRange { storage: self.range.storage.clone(), origin: origin as u32, size: size as u32 };
        Ok(Buffer { range, access: self.access, is_sub_buffer: true })
    }

    /// Gives a handle with other flags, from which to make a sub-buffer or an image.
    pub fn with_access(&self, access: MemoryAccess) -> Result<Buffer> {
        if self.access != MemoryAccess::ReadWrite && access != self.access {
            fail!(InvalidValue, "a view of a buffer cannot allow an access that the buffer does not");
        }
        Ok(Buffer { access, ..self.clone() })
    }

    /// Gives the wgpu buffer that holds these bytes on a device, from [`Buffer::origin`] on. It is destroyed with
    /// this buffer. The caller may write to it, so the replicas on other devices stop being current.
    pub fn wgpu_buffer(&self, device: &Device) -> Result<wgpu::Buffer> {
        let storage = &self.range.storage;
        let platform = device.platform();
        while let Some(migration) =
            platform.with_scheduler(|scheduler| scheduler.migrate(storage, device.state.index, false))
        {
            platform.wait(&migration)?;
        }
        let Some(buffer) = gpu::wgpu_buffer(&storage.replica(device.backend())?) else {
            fail!(InvalidOperation, "the CPU device has no WebGPU buffers");
        };
        storage.note_write(&**device.backend());
        Ok(buffer)
    }

    /// Gives the bytes that a rectangle covers. Messages call the buffer `what`.
    pub(super) fn region(&self, layout: RectLayout, size: [u64; 3], what: &str) -> Result<Region> {
        let rect = layout.rect(size, what, self.size())?;
        Ok(Region { storage: self.range.storage.clone(), rect: rect.shifted(self.origin()) })
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Buffer({} bytes at {})", self.size(), self.origin())
    }
}
