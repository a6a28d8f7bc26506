//! The driver as a native library. A call takes the lock, has room on the stack, and lets no panic out.

pub mod console;
mod exit;
mod progress;
mod shared;

pub(super) use exit::has_begun as is_exiting;
pub(super) use shared::{DueCallbacks, Progress};

use super::call::Call;
use super::devices;
use super::state::Driver;
use crate::boundary::error::{Error, Result};
use crate::boundary::handle::Ref;
use crate::boundary::pointer::Out;
use opencl_sys::{CL_OUT_OF_RESOURCES, cl_int};
use parking_lot::MutexGuard;
use shared::DRIVER;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use webcl_runtime::Device;

/// The platform and its devices list this beside the runtime's extensions.
pub const EXTENSION: &str = "cl_khr_icd";
/// The compiler's limits on nesting are set for a stack of this size, and the host's thread may have a smaller one.
const STACK_BYTES: usize = 4 << 20;

pub(super) type Access = MutexGuard<'static, Driver>;

pub(super) fn variable(name: &str) -> String {
    std::env::var_os(name).unwrap_or_default().to_string_lossy().into()
}

/// Reads an included file. It must be a plain file, since a device or a pipe might never end.
pub fn read_file(path: &str) -> Option<Vec<u8>> {
    Path::new(path).is_file().then(|| std::fs::read(path).ok())?
}

/// A native call has ended when this returns, so it never needs the place for its code.
pub(super) fn enter<T>(
    _: Option<Out<cl_int>>,
    body: impl FnOnce(&mut Call) -> Result<T>,
) -> Result<T, cl_int> {
    let mut call = Call::lock();
    call.hold_during_exit();
    call.progress.call_count.update(|count| count + 1);
    let outcome = stacker::maybe_grow(STACK_BYTES, 2 * STACK_BYTES, || call.catch(body));
    let outcome = outcome.map_err(|error| call.report(error));
    call.run_deferred();
    outcome
}

impl Call {
    fn lock() -> Call {
        Call::new(DRIVER.lock())
    }

    /// The devices are opened when they are first asked for.
    pub fn devices(&self) -> &[Ref<Device>] {
        self.devices.get_or_init(|| {
            let add_gpu = async |options| self.platform().add_gpu(options).await;
            let devices = pollster::block_on(devices::open(self, add_gpu));
            self.adopt_devices(&self.platform().devices());
            devices
        })
    }

    fn catch<T>(&mut self, body: impl FnOnce(&mut Call) -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(|| body(self))).unwrap_or_else(|_| {
            self.progress.has_panicked.set(true);
            Err(Error {
                code: CL_OUT_OF_RESOURCES,
                message: "the driver has a fault: please report it".into(),
            })
        })
    }

    fn hold_during_exit(&mut self) {
        if let Some(pause) = exit::hold() {
            MutexGuard::unlocked(&mut self.driver, || std::thread::sleep(pause));
        }
    }

    fn run_deferred(&mut self) {
        let callbacks = self.deferred.0.take();
        if !callbacks.is_empty() {
            MutexGuard::unlocked(&mut self.driver, || callbacks.into_iter().for_each(|callback| callback()));
        }
    }
}
