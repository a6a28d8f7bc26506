//! What crosses to and from C. Only this folder reads or writes the caller's memory.

pub mod error;
pub mod handle;
pub mod host;
pub mod info;
pub mod pointer;
