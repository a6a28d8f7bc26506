//! Builds OpenCL C programs, describes their kernels, and translates them to WGSL. It knows no devices, and does
//! no I/O: callers supply included files.

mod executable;
mod packing;
mod selection;
mod signature;
mod translate;
mod type_layout;

pub use executable::{BuildFailure, Executable};
pub use selection::{DEFAULT_LOCAL_SIZE, Selection, SelectionError, check_local_size};
pub use signature::{ArgInfo, ArgKind, scalar_name};
pub use translate::{Access, Line, TranslatedKernel, Translation, translate};
pub use type_layout::{MemberLayout, TypeLayout};
pub use webcl_front::{Unit, features};
