//! One call into the driver.

use super::console;
use super::state::Driver;
use super::system::{self, Access};
use crate::boundary::error::{Error, Result};
use crate::boundary::handle::{Handle, Kind, Listener, Ref};
use crate::boundary::host::HostAllocation;
use crate::boundary::pointer::{In, Out};
use opencl_sys::{CL_OUT_OF_RESOURCES, CL_SUCCESS, cl_int};
use std::cell::Cell;
use std::ops::Deref;

/// Objects may be used only during a call. Other calls may run while it waits, so it must hold no `RefCell`'s borrow
/// then.
pub struct Call {
    pub(super) driver: Access,
    /// This belongs to the context of the first object that the call has looked up.
    listener: Cell<Option<Listener>>,
}

impl Deref for Call {
    type Target = Driver;

    #[allow(clippy::needless_borrow, reason = "natively, `Access` is a guard and not a reference")]
    fn deref(&self) -> &Driver {
        &self.driver
    }
}

/// Runs an entry point that returns an error code.
pub fn status(body: impl FnOnce(&mut Call) -> Result<()>) -> cl_int {
    system::enter(None, body).err().unwrap_or(CL_SUCCESS)
}

/// Runs an entry point that returns a handle or a pointer, which is null after an error.
pub fn result<T: Default>(code: Out<cl_int>, body: impl FnOnce(&mut Call) -> Result<T>) -> T {
    let outcome = system::enter(Some(code), body);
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

impl Call {
    pub(super) fn new(driver: Access) -> Call {
        Call { driver, listener: Cell::new(None) }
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
        if system::is_exiting() { Ok(()) } else { object.release() }
    }

    /// Tells the context's callback and, where the code alone would leave the cause unknown, the user.
    pub(super) fn report(&self, Error { code, message }: Error) -> cl_int {
        if code == CL_OUT_OF_RESOURCES || self.settings.as_ref().is_some_and(|settings| settings.logs_errors)
        {
            console::note(&format!("error {code}: {message}"));
        }
        if let Some((notify, data)) = self.listener.get() {
            self.deferred.push(move || {
                if let Ok(text) = HostAllocation::of_text(&message) {
                    notify.call(text.start().as_input(), In::null(), 0, data);
                }
            });
        }
        code
    }
}
