//! One call into the driver: it takes the lock, has room on the stack, and lets no panic out.

use super::state::{DRIVER, Driver};
use super::{console, exit};
use crate::boundary::error::{Error, Result};
use crate::boundary::handle::{Handle, Kind, Listener, Ref};
use crate::boundary::pointer::Out;
use opencl_sys::{CL_OUT_OF_RESOURCES, CL_SUCCESS, cl_int};
use parking_lot::MutexGuard;
use std::cell::Cell;
use std::ffi::CString;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The compiler's limits on nesting are set for a stack of this size, and the host's thread may have a smaller one.
pub(super) const STACK_BYTES: usize = 4 << 20;

/// Objects may be used only while a call has the lock. A call lets go of it only to wait, and so must hold no
/// `RefCell`'s borrow while it does.
pub struct Call {
    pub(super) driver: MutexGuard<'static, Driver>,
    /// This belongs to the context of the first object that the call has looked up.
    listener: Cell<Option<Listener>>,
}

impl Deref for Call {
    type Target = Driver;

    fn deref(&self) -> &Driver {
        &self.driver
    }
}

/// Runs an entry point that returns an error code.
pub fn status(body: impl FnOnce(&mut Call) -> Result<()>) -> cl_int {
    enter(body).err().unwrap_or(CL_SUCCESS)
}

/// Runs an entry point that returns a handle or a pointer, which is null after an error.
pub fn result<T: Default>(code: Out<cl_int>, body: impl FnOnce(&mut Call) -> Result<T>) -> T {
    let outcome = enter(body);
    code.set(outcome.as_ref().err().copied().unwrap_or(CL_SUCCESS));
    outcome.unwrap_or_default()
}

/// Runs an entry point that gives the host a new object.
pub fn create<T: Kind>(code: Out<cl_int>, body: impl FnOnce(&mut Call) -> Result<T>) -> Handle<T> {
    result(code, |call| {
        let value = body(call)?;
        Ok(call.registry.add(value).retain())
    })
}

fn enter<T>(body: impl FnOnce(&mut Call) -> Result<T>) -> Result<T, cl_int> {
    let mut call = Call::lock();
    call.hold_during_exit();
    call.call_count.update(|count| count + 1);
    let outcome = stacker::maybe_grow(STACK_BYTES, 2 * STACK_BYTES, || call.catch(body));
    let outcome = outcome.map_err(|error| call.report(error));
    call.run_deferred();
    outcome
}

impl Call {
    pub(super) fn lock() -> Call {
        Call { driver: DRIVER.lock(), listener: Cell::new(None) }
    }

    pub fn get<T: Kind>(&self, handle: Handle<T>) -> Result<Ref<T>> {
        let object = self.registry.find(handle)?;
        self.listener.update(|listener| listener.or_else(|| object.listener()));
        Ok(object)
    }

    pub fn get_all<T: Kind>(&self, handles: Vec<Handle<T>>) -> Result<Vec<Ref<T>>> {
        handles.into_iter().map(|handle| self.get(handle)).collect()
    }

    /// Takes a reference from the host. Once the process is exiting, the object is left to the system.
    pub fn release<T: Kind>(&self, handle: Handle<T>) -> Result<()> {
        let object = self.get(handle)?;
        if exit::has_begun() { Ok(()) } else { object.release() }
    }

    pub(super) fn catch<T>(&mut self, body: impl FnOnce(&mut Call) -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(|| body(self))).unwrap_or_else(|_| {
            self.has_panicked.set(true);
            Err(Error {
                code: CL_OUT_OF_RESOURCES,
                message: "the driver has a fault: please report it".into(),
            })
        })
    }

    pub(super) fn hold_during_exit(&mut self) {
        if let Some(pause) = exit::hold() {
            MutexGuard::unlocked(&mut self.driver, || std::thread::sleep(pause));
        }
    }

    /// Tells the context's callback and, where the code alone would leave the cause unknown, the user.
    fn report(&self, Error { code, message }: Error) -> cl_int {
        if code == CL_OUT_OF_RESOURCES || self.settings.as_ref().is_some_and(|settings| settings.logs_errors)
        {
            console::note(&format!("error {code}: {message}"));
        }
        if let (Some((notify, data)), Ok(text)) = (self.listener.get(), CString::new(message)) {
            self.deferred.push(move || notify(text.as_ptr(), std::ptr::null(), 0, data));
        }
        code
    }

    pub(super) fn run_deferred(&mut self) {
        let callbacks = self.deferred.0.take();
        if !callbacks.is_empty() {
            MutexGuard::unlocked(&mut self.driver, || callbacks.into_iter().for_each(|callback| callback()));
        }
    }
}
