//! The entry points of optional features and extensions that the driver lacks. Loaders call them unchecked, so
//! each must exist, and gives the error that OpenCL 3.0 prescribes.
//!
//! The caller removes the arguments in every 64-bit calling convention, and JavaScript drops them, so these declare only the ones up to the last
//! that they use.

use super::context::Context;
use crate::boundary::error::{Error, Result};
use crate::boundary::handle::{Handle, Kind};
use crate::boundary::host::HostPointer;
use crate::boundary::pointer::Out;
use crate::driver::call::{result, status};
use opencl_sys::cl_int;

/// Stands for a call whose first argument is a handle of kind `T`.
pub extern "system" fn refuse<T: Kind, const CODE: cl_int>(object: Handle<T>) -> cl_int {
    status(|call| refusal(call.get(object).map(drop), CODE))
}

/// Defines stand-ins for calls that return a handle, and have arguments of these types between a context and their code.
macro_rules! refusals_to_create {
    ($($name:ident($($unused:ident: $type:ty),*),)*) => {$(
        pub extern "system" fn $name<const CODE: cl_int>(
            context: Handle<Context>,
            $($unused: $type,)*
            code: Out<cl_int>,
        ) -> HostPointer {
            result(code, |call| refusal(call.get(context).map(drop), CODE))
        }
    )*};
}

refusals_to_create! {
    refuse_1(_a: usize),
    refuse_2(_a: usize, _b: usize),
    refuse_3(_a: usize, _b: usize, _c: usize),
    refuse_flags_and_3(_flags: u64, _a: usize, _b: usize, _c: usize),
    refuse_egl_image(_display: usize, _image: usize, _flags: u64, _properties: usize),
}

/// Stands for `clSVMAlloc` and `clSVMFree`, which have no error code.
pub extern "system" fn null() -> HostPointer {
    HostPointer::default()
}

/// Stands for `clGetGLContextInfoKHR`, which takes no handle.
#[cfg(not(target_arch = "wasm32"))]
pub extern "system" fn no_sharing() -> cl_int {
    opencl_sys::CL_INVALID_OPERATION
}

fn refusal<T>(handle_check: Result<()>, code: cl_int) -> Result<T> {
    handle_check?;
    Err(Error { code, message: "the call is of an optional feature that this platform does not have".into() })
}
