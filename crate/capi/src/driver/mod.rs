//! The one lock around the runtime, and the threads that make commands progress. It knows no entry point.

pub mod call;
pub mod console;
mod exit;
mod progress;
pub mod settings;
pub mod state;
