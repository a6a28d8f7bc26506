//! The device that runs kernels as WebAssembly. Each operation is done when its call returns.

mod backend;
#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
mod engine;
mod heap;
mod options;
mod races;

pub use backend::open;
pub use options::CpuOptions;
