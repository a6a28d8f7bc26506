//! Turns a kernel, its arguments and a range into dispatches, and caches the code that they need. It knows no
//! events.

pub(crate) mod arguments;
pub(crate) mod job;
pub(crate) mod launcher;
pub(crate) mod long_launch;
pub(crate) mod printing;
pub(crate) mod profile;
pub(crate) mod range;
mod spill;
pub(crate) mod variants;
