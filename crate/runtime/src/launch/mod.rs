//! Turns a kernel, its arguments and a range into dispatches, and caches the code that they need. It knows no
//! events.

pub(crate) mod arguments;
mod background;
pub(crate) mod job;
pub(crate) mod launcher;
pub(crate) mod long_launch;
mod planning;
pub(crate) mod printing;
pub(crate) mod profile;
pub(crate) mod range;
mod spill;
mod supply;
pub(crate) mod thread;
pub(crate) mod variants;
