//! wgpu buffers, and the reuse of temporary ones.

use super::device::GpuDevice;
use super::errors::{Call, ErrorState};
use crate::backend::dispatch::Allocation;
use crate::report::error::Result;
use crate::report::sequence::next_sequence;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wgpu::BufferUsages;

/// Allocations and bindings are padded to the widest element that a shader gives them.
pub const PADDING: u32 = 16;
const MAX_SPARE_BYTES: u32 = 8 << 20;
const MAX_SPARES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Storage,
    Readback,
    Timestamps,
    /// The host made the buffer, and may use or destroy it at any time. It has no padding, and may not allow copies.
    Shared,
}

#[derive(Debug)]
pub struct Memory {
    pub id: u64,
    pub buffer: wgpu::Buffer,
    /// The size leaves out the padding.
    pub size: u32,
    purpose: Purpose,
    /// This fails if the device found no room for it.
    pub allocated: ErrorState,
    /// This is the state of its contents. It is replaced when every byte is overwritten.
    pub error_state: RefCell<ErrorState>,
    /// These are the numbers of the last batches that used it and that wrote to it.
    pub used_in: Cell<u64>,
    pub written_in: Cell<u64>,
}

impl Memory {
    /// Gives memory that holds zeros.
    pub fn new(device: &GpuDevice, size: u32, purpose: Purpose) -> Result<Rc<Memory>> {
        let allocated = ErrorState::default();
        let call = Call::affecting("allocate a buffer", &allocated);
        let buffer = device.errors.scope(call, || create_buffer(&device.raw, size, purpose));
        device.errors.check().and(allocated.check())?;
        Ok(Memory::over(buffer, size, purpose, allocated))
    }

    /// The buffer can be bound as storage, and has whole words.
    pub fn shared(buffer: wgpu::Buffer) -> Rc<Memory> {
        let size = buffer.size() as u32;
        Memory::over(buffer, size, Purpose::Shared, ErrorState::default())
    }

    fn over(buffer: wgpu::Buffer, size: u32, purpose: Purpose, allocated: ErrorState) -> Rc<Memory> {
        Rc::new(Memory {
            id: next_sequence(),
            buffer,
            size,
            purpose,
            error_state: allocated.clone().into(),
            allocated,
            used_in: 0.into(),
            written_in: 0.into(),
        })
    }

    pub fn of(allocation: &Allocation) -> Rc<Memory> {
        allocation.clone().downcast().expect("a device takes only its own buffers")
    }

    pub fn allows(&self, usage: BufferUsages) -> bool {
        self.buffer.usage().contains(usage)
    }

    /// A shared buffer remembers no failure, since the host may repair it unseen.
    pub fn error_state(&self) -> ErrorState {
        match self.purpose {
            Purpose::Shared => ErrorState::default(),
            _ => self.error_state.borrow().clone(),
        }
    }

    pub fn check(&self) -> Result<()> {
        self.error_state.borrow().check()
    }
}

/// A browser would keep the memory until it collects garbage. A batch holds what it uses until it is
/// submitted, after which destroying is safe.
impl Drop for Memory {
    fn drop(&mut self) {
        if self.purpose != Purpose::Shared {
            self.buffer.destroy();
        }
    }
}

pub fn create_buffer(device: &wgpu::Device, size: u32, purpose: Purpose) -> wgpu::Buffer {
    let usage = match purpose {
        Purpose::Storage | Purpose::Shared => {
            BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::VERTEX | BufferUsages::COPY_SRC
        }
        Purpose::Readback => BufferUsages::MAP_READ,
        Purpose::Timestamps => BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
    };
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: size.next_multiple_of(PADDING).into(),
        usage: usage | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// Temporary memory that is free for the next operation.
pub struct Pool {
    device: Rc<GpuDevice>,
    /// The most recently recycled memory comes last.
    spare: RefCell<Vec<Rc<Memory>>>,
}

impl Pool {
    pub fn new(device: Rc<GpuDevice>) -> Pool {
        Pool { device, spare: RefCell::default() }
    }

    /// Gives at least `size` bytes, which hold whatever they last held.
    pub fn take(&self, size: u32, purpose: Purpose) -> Result<Rc<Memory>> {
        let size = if size <= MAX_SPARE_BYTES { size.next_power_of_two().max(PADDING) } else { size };
        let mut spare = self.spare.borrow_mut();
        spare.retain(|memory| memory.check().is_ok());
        match spare.iter().rposition(|memory| (memory.size, memory.purpose) == (size, purpose)) {
            Some(index) => Ok(spare.remove(index)),
            None => Memory::new(&self.device, size, purpose),
        }
    }

    /// Operations run in order, so a temporary is free as soon as its last use has been recorded.
    pub fn recycle(&self, memory: Rc<Memory>) {
        let mut spare = self.spare.borrow_mut();
        if memory.size <= MAX_SPARE_BYTES {
            spare.push(memory);
        }
        if spare.len() > MAX_SPARES {
            spare.remove(0);
        }
    }
}
