//! Handles, and the objects behind them.
//!
//! The loader reads the dispatch table's address from the start of a handle, so a handle points to a *cell* that
//! holds that address and nothing else. The driver never follows a handle: it looks its address up, so a wrong one
//! gives an error. Cells are never freed, which keeps the loader's read of a released handle harmless.

use super::caller::Function;
use super::error::{Error, Result};
use super::pointer::{In, UserData};
use opencl_sys::cl_int;
use rustc_hash::FxHashMap;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ffi::c_char;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::{Rc, Weak};

/// A cell is used again only after this many others have been released, so a stale handle is nearly always caught.
const QUARANTINED_CELLS: usize = 1 << 16;

/// A context's callback for errors.
pub type Notify = Function<(In<c_char>, In<u8>, usize, UserData)>;
pub type Listener = (Notify, UserData);

/// A kind of object that handles stand for.
pub trait Kind: 'static {
    const NAME: &str;
    /// This is the error for a handle that is not of this kind.
    const INVALID: cl_int;

    /// Gives the callback of the object's context.
    fn listener(&self) -> Option<Listener> {
        None
    }
}

/// A `cl_mem`, a `cl_event` or the like, as the caller gives it.
#[repr(transparent)]
pub struct Handle<T>(usize, PhantomData<fn() -> T>);

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Handle<T> {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> Default for Handle<T> {
    fn default() -> Handle<T> {
        Handle::from_address(0)
    }
}

impl<T> Handle<T> {
    pub fn from_address(address: usize) -> Handle<T> {
        Handle(address, PhantomData)
    }

    pub fn address(self) -> usize {
        self.0
    }

    pub fn is_null(self) -> bool {
        self.0 == 0
    }
}

/// An object lives, and its handle is valid, while the host retains it or another object refers to it.
pub type Ref<T> = Rc<Object<T>>;

pub struct Object<T> {
    value: T,
    address: usize,
    /// This counts the host's references. While there are any, `retained` holds the object itself.
    count: Cell<u32>,
    retained: Cell<Option<Ref<T>>>,
    registry: Rc<Registry>,
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Kind> Object<T> {
    pub fn handle(&self) -> Handle<T> {
        Handle::from_address(self.address)
    }

    /// The references of other objects count as one, and only when the host has none.
    pub fn reference_count(&self) -> u32 {
        self.count.get().max(1)
    }

    /// Gives the host a reference.
    pub fn retain(self: &Rc<Self>) -> Handle<T> {
        self.count.update(|count| count.saturating_add(1));
        self.retained.set(Some(self.clone()));
        self.handle()
    }

    pub fn release(&self) -> Result<()> {
        let count = self.count.get().checked_sub(1).ok_or_else(invalid::<T>)?;
        self.count.set(count);
        if count == 0 {
            self.retained.take();
        }
        Ok(())
    }
}

impl<T> Drop for Object<T> {
    fn drop(&mut self) {
        self.registry.objects.borrow_mut().remove(&self.address);
        self.registry.free_cells.borrow_mut().push_back(self.address);
    }
}

fn invalid<T: Kind>() -> Error {
    Error { code: T::INVALID, message: format!("the handle is not that of a live {}", T::NAME) }
}

#[derive(Default)]
pub struct Registry {
    /// This is the dispatch table's address, which is set before the first object is made.
    pub table: Cell<usize>,
    objects: RefCell<FxHashMap<usize, Weak<dyn Any>>>,
    /// The cell that was released longest ago comes first.
    free_cells: RefCell<VecDeque<usize>>,
}

impl Registry {
    /// Gives an object that the host has no reference to yet.
    pub fn add<T: Kind>(self: &Rc<Self>, value: T) -> Ref<T> {
        let mut free_cells = self.free_cells.borrow_mut();
        let reused = if free_cells.len() > QUARANTINED_CELLS { free_cells.pop_front() } else { None };
        let address = reused.unwrap_or_else(|| Box::into_raw(Box::new(self.table.get())).expose_provenance());
        let object = Rc::new(Object {
            value,
            address,
            count: Cell::new(0),
            retained: Cell::new(None),
            registry: self.clone(),
        });
        let entry: Weak<Object<T>> = Rc::downgrade(&object);
        self.objects.borrow_mut().insert(address, entry);
        object
    }

    pub fn find<T: Kind>(&self, handle: Handle<T>) -> Result<Ref<T>> {
        let object = self.objects.borrow().get(&handle.0).and_then(Weak::upgrade);
        object.and_then(|object| object.downcast().ok()).ok_or_else(invalid::<T>)
    }
}
