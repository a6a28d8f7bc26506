//! The driver in a process of its own system's.

pub mod console;
pub mod exit;
mod progress;
