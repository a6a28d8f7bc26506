//! Errors, under OpenCL's names and numbers.

use std::fmt;
use webcl_compiler::SelectionError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: Code,
    /// The message says what went wrong, for a person to read.
    pub message: String,
}

macro_rules! codes {
    ($($variant:ident $name:literal $number:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            /// Gives the name of the constant without `CL_`, such as `INVALID_VALUE`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }

            /// Gives OpenCL's number. The codes that OpenCL lacks have that of `OUT_OF_RESOURCES`.
            pub fn number(self) -> i32 {
                match self {
                    $(Code::$variant => $number,)*
                }
            }
        }
    };
}

codes! {
    DeviceNotFound "DEVICE_NOT_FOUND" -1,
    DeviceNotAvailable "DEVICE_NOT_AVAILABLE" -2,
    MemObjectAllocationFailure "MEM_OBJECT_ALLOCATION_FAILURE" -4,
    OutOfResources "OUT_OF_RESOURCES" -5,
    OutOfHostMemory "OUT_OF_HOST_MEMORY" -6,
    ProfilingInfoNotAvailable "PROFILING_INFO_NOT_AVAILABLE" -7,
    MemCopyOverlap "MEM_COPY_OVERLAP" -8,
    ImageFormatMismatch "IMAGE_FORMAT_MISMATCH" -9,
    ImageFormatNotSupported "IMAGE_FORMAT_NOT_SUPPORTED" -10,
    BuildProgramFailure "BUILD_PROGRAM_FAILURE" -11,
    MisalignedSubBufferOffset "MISALIGNED_SUB_BUFFER_OFFSET" -13,
    FailedWaitList "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST" -14,
    InvalidValue "INVALID_VALUE" -30,
    InvalidDeviceType "INVALID_DEVICE_TYPE" -31,
    InvalidDevice "INVALID_DEVICE" -33,
    InvalidContext "INVALID_CONTEXT" -34,
    InvalidHostPtr "INVALID_HOST_PTR" -37,
    InvalidMemObject "INVALID_MEM_OBJECT" -38,
    InvalidImageFormatDescriptor "INVALID_IMAGE_FORMAT_DESCRIPTOR" -39,
    InvalidImageSize "INVALID_IMAGE_SIZE" -40,
    InvalidBuildOptions "INVALID_BUILD_OPTIONS" -43,
    InvalidProgramExecutable "INVALID_PROGRAM_EXECUTABLE" -45,
    InvalidKernelName "INVALID_KERNEL_NAME" -46,
    InvalidKernelDefinition "INVALID_KERNEL_DEFINITION" -47,
    InvalidArgIndex "INVALID_ARG_INDEX" -49,
    InvalidArgValue "INVALID_ARG_VALUE" -50,
    InvalidArgSize "INVALID_ARG_SIZE" -51,
    InvalidKernelArgs "INVALID_KERNEL_ARGS" -52,
    InvalidWorkDimension "INVALID_WORK_DIMENSION" -53,
    InvalidWorkGroupSize "INVALID_WORK_GROUP_SIZE" -54,
    InvalidWorkItemSize "INVALID_WORK_ITEM_SIZE" -55,
    InvalidGlobalOffset "INVALID_GLOBAL_OFFSET" -56,
    InvalidEvent "INVALID_EVENT" -58,
    InvalidOperation "INVALID_OPERATION" -59,
    InvalidBufferSize "INVALID_BUFFER_SIZE" -61,
    InvalidGlobalWorkSize "INVALID_GLOBAL_WORK_SIZE" -63,
    BudgetExceeded "WEBCL_BUDGET_EXCEEDED" -5,
    Cancelled "WEBCL_CANCELLED" -5,
    ImplementationFailure "WEBCL_IMPLEMENTATION_FAILURE" -5,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Error {
        Error { code, message: message.into() }
    }

    /// Formatting here, and not at each use of `fail!`, keeps the wasm module small.
    #[cold]
    pub(crate) fn formatted(code: Code, message: fmt::Arguments) -> Error {
        Error { code, message: fmt::format(message) }
    }
}

impl From<SelectionError> for Error {
    fn from(error: SelectionError) -> Error {
        match error {
            SelectionError::KernelName(message) => Error::new(Code::InvalidKernelName, message),
            SelectionError::WorkGroupSize(message) => Error::new(Code::InvalidWorkGroupSize, message),
            SelectionError::WorkItemSize(message) => Error::new(Code::InvalidWorkItemSize, message),
            SelectionError::ArgSize(message) => Error::new(Code::InvalidArgSize, message),
            SelectionError::ArgName(message) => Error::new(Code::InvalidValue, message),
        }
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
        return Err($crate::report::error::Error::formatted(
            $crate::report::error::Code::$code,
            format_args!($($message)*),
        ))
    };
}
pub(crate) use fail;
