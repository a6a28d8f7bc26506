//! The driver as a wasm module beside a program that Emscripten has built. All its calls come on one thread.

pub mod console;
mod progress;

pub(super) use progress::{DueCallbacks, Progress};
pub use progress::{block_for_suspended, take_turn};

use super::call::Call;
use super::devices;
use super::state::Driver;
use crate::boundary::error::Result;
use crate::boundary::handle::Ref;
use crate::boundary::pointer::Out;
use crate::boundary::program::program;
use opencl_sys::cl_int;
use webcl_runtime::{BlockingReader, Code, Device, Error, GpuOptions};

/// The platform and its devices list this beside the runtime's extensions.
pub const EXTENSION: &str = "cl_khr_gl_sharing";

pub(super) type Access = &'static Driver;

thread_local! {
    static DRIVER: Access = Box::leak(Box::new(Driver::new()));
}

pub(super) fn variable(name: &str) -> String {
    program().variable(name)
}

pub fn read_file(path: &str) -> Option<Vec<u8>> {
    program().read_file(path)
}

/// The driver stays whole while the program exits.
pub(super) fn is_exiting() -> bool {
    false
}

/// Opens the devices, before the program's first call. There is no GPU device if `gpu_absence` gives a reason.
pub async fn open(reader: Option<BlockingReader>, gpu_absence: Option<String>) {
    let driver = Call::begin().driver;
    let add_gpu = async |options| match gpu_absence {
        Some(reason) => Err(Error::new(Code::DeviceNotFound, reason)),
        None => driver.platform().add_gpu(GpuOptions { reader, ..options }).await,
    };
    let devices = devices::open(driver, add_gpu).await;
    driver.devices.get_or_init(|| devices);
}

/// `code` is where an entry point that returns a handle or a pointer puts its error code.
pub(super) fn enter<T>(
    code: Option<Out<cl_int>>,
    body: impl FnOnce(&mut Call) -> Result<T>,
) -> Result<T, cl_int> {
    let mut call = Call::begin();
    let outcome = body(&mut call).map_err(|error| call.report(error));
    let driver = call.driver;
    call.suspend_if_asked(code);
    driver.run_callbacks_unless_deferred();
    outcome
}

impl Call {
    pub fn begin() -> Call {
        Call::new(DRIVER.with(|driver| *driver))
    }

    pub fn devices(&self) -> &[Ref<Device>] {
        self.devices.get().map_or(&[], Vec::as_slice)
    }
}
