//! wgpu buffers, and the reuse of temporary ones.

use super::Gpu;
use super::faults::{Call, Health};
use crate::{Buffer, Result};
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
}

#[derive(Debug)]
pub struct Memory {
    pub id: u64,
    pub buffer: wgpu::Buffer,
    /// Without the padding.
    pub size: u32,
    purpose: Purpose,
    /// Whether the device found room for it.
    pub allocated: Health,
    /// Of its contents. Replaced when the host overwrites every byte.
    pub health: RefCell<Health>,
    /// The numbers of the last batches that used it and that wrote to it.
    pub used_in: Cell<u64>,
    pub written_in: Cell<u64>,
}

impl Memory {
    pub fn of(buffer: &Buffer) -> Rc<Memory> {
        buffer.allocation.clone().downcast().expect("a device takes only its own buffers")
    }

    pub fn health(&self) -> Health {
        self.health.borrow().clone()
    }

    pub fn check(&self) -> Result<()> {
        self.health.borrow().check()
    }
}

/// A browser would keep the memory until it collects garbage. A batch holds what it uses until it is
/// submitted, after which destroying is safe.
impl Drop for Memory {
    fn drop(&mut self) {
        self.buffer.destroy();
    }
}

pub fn create_buffer(device: &wgpu::Device, size: u32, purpose: Purpose) -> wgpu::Buffer {
    let usage = match purpose {
        Purpose::Storage => {
            BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::VERTEX | BufferUsages::COPY_SRC
        }
        Purpose::Readback => BufferUsages::MAP_READ,
    };
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: size.next_multiple_of(PADDING).into(),
        usage: usage | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

impl Gpu {
    /// Zeroed.
    pub(super) fn create_memory(&self, size: u32, purpose: Purpose) -> Result<Rc<Memory>> {
        let health = Health::default();
        let call = Call::affecting("allocate a buffer", &health);
        let buffer = self.faults.watch(call, || create_buffer(&self.device, size, purpose));
        self.faults.check().and(health.check())?;
        let (id, allocated, health) = (self.new_id(), health.clone(), health.into());
        Ok(Rc::new(Memory {
            id,
            buffer,
            size,
            purpose,
            allocated,
            health,
            used_in: 0.into(),
            written_in: 0.into(),
        }))
    }

    /// At least `size` bytes, which hold whatever they last held.
    pub(super) fn temporary(&self, size: u32, purpose: Purpose) -> Result<Rc<Memory>> {
        let size = if size <= MAX_SPARE_BYTES { size.next_power_of_two().max(PADDING) } else { size };
        let mut spare = self.spare.borrow_mut();
        spare.retain(|memory| memory.check().is_ok());
        match spare.iter().rposition(|memory| (memory.size, memory.purpose) == (size, purpose)) {
            Some(index) => Ok(spare.remove(index)),
            None => self.create_memory(size, purpose),
        }
    }

    /// Commands run in order, so a temporary is free as soon as its last use has been recorded.
    pub(super) fn recycle(&self, memory: Rc<Memory>) {
        let mut spare = self.spare.borrow_mut();
        if memory.size <= MAX_SPARE_BYTES {
            spare.push(memory);
        }
        if spare.len() > MAX_SPARES {
            spare.remove(0);
        }
    }
}
