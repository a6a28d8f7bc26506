//! What the host is told: errors, failures, printed text and the sanitizer's findings. It knows no devices.

pub(crate) mod error;
pub(crate) mod failure;
pub(crate) mod finding;
pub(crate) mod printf;
pub(crate) mod sequence;
