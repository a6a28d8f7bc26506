//! Errors, under the C API's numbers. It has codes that the runtime never needs, such as those for wrong handles.

use opencl_sys::cl_int;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub struct Error {
    pub code: cl_int,
    /// The message says what went wrong, for a person to read.
    pub message: String,
}

impl From<webcl_runtime::Error> for Error {
    fn from(error: webcl_runtime::Error) -> Error {
        Error { code: error.code.number(), message: error.message }
    }
}

/// Returns an [`Error`] with this `CL_` constant and formatted message.
macro_rules! fail {
    ($code:ident, $($message:tt)*) => {
        return Err($crate::boundary::error::Error { code: opencl_sys::$code, message: format!($($message)*) })
    };
}
pub(crate) use fail;
