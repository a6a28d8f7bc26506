//! Describes kernels' arguments, and converts between them and text or files. The `webcl` command and the
//! playground share these rules, which `docs/cli.md` states. Nothing here does I/O: callers supply the files.

pub mod describe;
pub mod layout;
pub mod number;
pub mod usage;

#[cfg(feature = "files")]
pub mod array;
#[cfg(feature = "files")]
pub mod buffer;
#[cfg(feature = "files")]
mod convert;
#[cfg(feature = "files")]
pub mod file;
#[cfg(feature = "files")]
pub mod image;
#[cfg(feature = "files")]
pub mod input;
