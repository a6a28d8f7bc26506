//! The bytes behind buffers and images, their copies on each device, and their layouts. It knows no kernels.

pub(crate) mod constants;
pub(crate) mod format;
pub(crate) mod layout;
pub(crate) mod storage;
