//! Failures, under OpenCL's names.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: Code,
    /// What went wrong, for a person to read.
    pub message: String,
}

macro_rules! codes {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            /// The name of WebCL's constant, such as `INVALID_VALUE`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    DeviceNotFound "DEVICE_NOT_FOUND",
    DeviceNotAvailable "DEVICE_NOT_AVAILABLE",
    MemObjectAllocationFailure "MEM_OBJECT_ALLOCATION_FAILURE",
    OutOfResources "OUT_OF_RESOURCES",
    OutOfHostMemory "OUT_OF_HOST_MEMORY",
    MemCopyOverlap "MEM_COPY_OVERLAP",
    ImageFormatNotSupported "IMAGE_FORMAT_NOT_SUPPORTED",
    MisalignedSubBufferOffset "MISALIGNED_SUB_BUFFER_OFFSET",
    InvalidValue "INVALID_VALUE",
    InvalidContext "INVALID_CONTEXT",
    InvalidMemObject "INVALID_MEM_OBJECT",
    InvalidImageSize "INVALID_IMAGE_SIZE",
    InvalidProgramExecutable "INVALID_PROGRAM_EXECUTABLE",
    InvalidKernelName "INVALID_KERNEL_NAME",
    InvalidArgIndex "INVALID_ARG_INDEX",
    InvalidArgValue "INVALID_ARG_VALUE",
    InvalidArgSize "INVALID_ARG_SIZE",
    InvalidKernelArgs "INVALID_KERNEL_ARGS",
    InvalidWorkDimension "INVALID_WORK_DIMENSION",
    InvalidWorkGroupSize "INVALID_WORK_GROUP_SIZE",
    InvalidWorkItemSize "INVALID_WORK_ITEM_SIZE",
    InvalidOperation "INVALID_OPERATION",
    InvalidEventWaitList "INVALID_EVENT_WAIT_LIST",
    FailedWaitList "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
    InvalidGlobalOffset "INVALID_GLOBAL_OFFSET",
    InvalidBufferSize "INVALID_BUFFER_SIZE",
    InvalidGlobalWorkSize "INVALID_GLOBAL_WORK_SIZE",
    BudgetExceeded "WEBCL_BUDGET_EXCEEDED",
    Cancelled "WEBCL_CANCELLED",
    ImplementationFailure "WEBCL_IMPLEMENTATION_FAILURE",
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Error {
        Error { code, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.message, self.code.name())
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] with this [`Code`] and formatted message.
macro_rules! fail {
    ($code:ident, $($message:tt)*) => {
        return Err($crate::Error::new($crate::Code::$code, format!($($message)*)))
    };
}
pub(crate) use fail;
