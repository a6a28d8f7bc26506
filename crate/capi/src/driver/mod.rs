//! The driver's state, and what makes commands progress. It knows no entry point.
//!
//! `system` has a lock and threads natively, and the event loop under Emscripten. Both give `Call` the same methods.

pub mod call;
mod devices;
pub mod settings;
pub mod state;
#[cfg_attr(target_arch = "wasm32", path = "emscripten/mod.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native/mod.rs")]
pub mod system;

pub use system::console;
