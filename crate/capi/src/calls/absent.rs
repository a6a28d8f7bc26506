//! The entry points of optional features and extensions that the driver lacks. Loaders call them unchecked, so
//! each must exist, and gives the error that OpenCL 3.0 prescribes.
//!
//! The caller removes the arguments in every 64-bit calling convention, so these declare only the ones up to the last
//! that they use.

use super::context::Context;
use crate::boundary::error::{Error, Result};
use crate::boundary::handle::{Handle, Kind};
use crate::boundary::host::HostPointer;
use crate::boundary::pointer::Out;
use crate::driver::call::{result, status};
use opencl_sys::{CL_INVALID_OPERATION, cl_int};

/// Stands for a call whose first argument is a handle of kind `T`.
pub extern "system" fn refuse<T: Kind, const CODE: cl_int>(object: Handle<T>) -> cl_int {
    status(|call| refusal(call.get(object).map(drop), CODE))
}

/// Defines stand-ins for calls that return a handle, and have so many arguments between a context and their code.
macro_rules! refusals_to_create {
    ($($name:ident($($unused:ident),*),)*) => {$(
        pub extern "system" fn $name<const CODE: cl_int>(
            context: Handle<Context>,
            $($unused: usize,)*
            code: Out<cl_int>,
        ) -> HostPointer {
            result(code, |call| refusal(call.get(context).map(drop), CODE))
        }
    )*};
}

refusals_to_create! {
    refuse_1(_a),
    refuse_2(_a, _b),
    refuse_3(_a, _b, _c),
    refuse_4(_a, _b, _c, _d),
}

/// Stands for `clSVMAlloc` and `clSVMFree`, which have no error code.
pub extern "system" fn null() -> HostPointer {
    HostPointer::default()
}

/// Stands for `clGetGLContextInfoKHR`, which takes no handle.
pub extern "system" fn no_sharing() -> cl_int {
    CL_INVALID_OPERATION
}

fn refusal<T>(handle_check: Result<()>, code: cl_int) -> Result<T> {
    handle_check?;
    Err(Error { code, message: "the call is of an optional feature that this platform does not have".into() })
}
