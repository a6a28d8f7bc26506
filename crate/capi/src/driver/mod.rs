//! The one lock around the runtime, and the threads that make commands progress. It knows no entry point.

pub mod call;
mod native;
pub mod settings;
pub mod state;

pub use native::console;
use native::exit;
