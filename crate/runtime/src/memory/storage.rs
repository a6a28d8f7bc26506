//! The bytes of a buffer or image, with all its sub-buffers. They have a *replica* on each device that has used
//! them, and *migrate* from one to another on demand.

use crate::backend::dispatch::{Allocation, DeviceRange};
use crate::backend::host::{Data, HostMemory};
use crate::backend::interface::Backend;
use crate::backend::rect::Rect;
use crate::report::error::{Result, fail};
use crate::report::failure::Failures;
use crate::report::sequence::next_sequence;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

/// The failures that may have left some memory wrong. Commands in flight share this, and not the [`Storage`], so
/// that released memory is freed as soon as its device allows.
pub type TaintSet = Rc<RefCell<Failures>>;

pub struct Storage {
    pub id: u64,
    pub context: u64,
    pub size: u32,
    /// At least one replica is current. That counts the commands that have been submitted, done or not.
    replicas: RefCell<Vec<Replica>>,
    /// Nothing has been written, so a new replica's zeros are current too.
    is_blank: Cell<bool>,
    /// A command that uses it has been given to a device.
    pub is_used: Cell<bool>,
    pub taint_set: TaintSet,
    /// The host has the bytes' wgpu buffer, and submits its own work on them without waiting for ours. They have
    /// no other replica.
    pub is_shared: Cell<bool>,
}

struct Replica {
    backend: Rc<dyn Backend>,
    allocation: Allocation,
    is_current: bool,
}

impl Storage {
    /// Allocates zeros on one device.
    pub fn new(context: u64, size: u32, backend: &Rc<dyn Backend>) -> Result<Rc<Storage>> {
        Ok(Storage::over(context, size, backend, backend.allocate(size)?, false))
    }

    /// The allocation holds zeros unless it `is_shared`.
    pub fn over(
        context: u64,
        size: u32,
        backend: &Rc<dyn Backend>,
        allocation: Allocation,
        is_shared: bool,
    ) -> Rc<Storage> {
        Rc::new(Storage {
            id: next_sequence(),
            context,
            size,
            replicas: vec![Replica { backend: backend.clone(), allocation, is_current: true }].into(),
            is_blank: Cell::new(!is_shared),
            is_used: Cell::new(false),
            taint_set: Rc::default(),
            is_shared: Cell::new(is_shared),
        })
    }

    /// Gives the replica on a device, current or not, and allocates it if there is none.
    pub fn replica(&self, backend: &Rc<dyn Backend>) -> Result<Allocation> {
        let mut replicas = self.replicas.borrow_mut();
        if let Some(replica) = replicas.iter().find(|replica| replica.backend.is(&**backend)) {
            return Ok(replica.allocation.clone());
        }
        let allocation = backend.allocate(self.size)?;
        let is_current = self.is_blank.get();
        replicas.push(Replica { backend: backend.clone(), allocation: allocation.clone(), is_current });
        Ok(allocation)
    }

    /// Gives a device from which `backend` must get the contents, unless it has them.
    pub fn source_for(&self, backend: &dyn Backend) -> Option<Rc<dyn Backend>> {
        let replicas = self.replicas.borrow();
        let mut current = replicas.iter().filter(|replica| replica.is_current);
        if self.is_blank.get() || current.clone().any(|replica| replica.backend.is(backend)) {
            return None;
        }
        current.next().map(|replica| replica.backend.clone())
    }

    /// Makes the replica on a device the only current one.
    pub fn note_write(&self, backend: &dyn Backend) {
        self.is_blank.set(false);
        for replica in &mut *self.replicas.borrow_mut() {
            replica.is_current = replica.backend.is(backend);
        }
    }
}

/// The bytes of a buffer, a sub-buffer or an image.
#[derive(Clone)]
pub struct MemoryRange {
    pub storage: Rc<Storage>,
    pub origin: u32,
    pub size: u32,
}

/// Ranges are equal if they are the very same bytes.
impl PartialEq for MemoryRange {
    fn eq(&self, other: &MemoryRange) -> bool {
        (self.storage.id, self.origin, self.size) == (other.storage.id, other.origin, other.size)
    }
}

impl MemoryRange {
    pub fn on(&self, backend: &Rc<dyn Backend>) -> Result<DeviceRange> {
        Ok(DeviceRange { allocation: self.storage.replica(backend)?, origin: self.origin, size: self.size })
    }
}

/// The bytes that a command covers. The rectangle counts from the start of the storage.
#[derive(Clone)]
pub struct Region {
    pub storage: Rc<Storage>,
    pub rect: Rect,
}

impl Region {
    pub fn is_whole(&self) -> bool {
        self.rect.bytes() == u64::from(self.storage.size)
    }
}

/// The target of a migration. A read of the current replica stores straight into the one on `backend`.
pub struct MigrationTarget {
    pub storage: Rc<Storage>,
    pub backend: Rc<dyn Backend>,
}

impl HostMemory for MigrationTarget {
    fn size(&self) -> u64 {
        self.storage.size.into()
    }

    fn address(&self) -> (u32, u64) {
        (u32::MAX, 0)
    }

    fn view(&self, _: Range<u64>, _: &mut dyn FnMut(Data) -> Result<()>) -> Result<()> {
        fail!(ImplementationFailure, "a migration's target is only written")
    }

    fn store(&self, offset: u64, data: Data) -> Result<()> {
        let rect = Rect::linear(0, data.size());
        self.backend.write(data, rect, &self.storage.replica(&self.backend)?, rect.shifted(offset))
    }

    fn commit(&self) -> Result<()> {
        for replica in &mut *self.storage.replicas.borrow_mut() {
            replica.is_current |= replica.backend.is(&*self.backend);
        }
        Ok(())
    }
}
