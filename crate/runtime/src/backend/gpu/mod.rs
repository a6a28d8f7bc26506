//! The device that runs on wgpu.
//!
//! Operations gather in a batch, which goes to wgpu in one `submit`. WebGPU reports a failure only some time after
//! the call, so every call that can fail runs in error scopes, and a read waits for what those catch.

mod arrays;
#[cfg(target_arch = "wasm32")]
mod async_pipelines;
mod backend;
mod batch;
mod blocking;
mod device;
mod dxc;
mod errors;
mod hardware;
mod launch;
mod memory;
mod open;
mod options;
mod pass;
mod pipeline;
mod placement;
mod probe;
mod readback;
mod shader;
mod stopwatch;
mod transfer;

#[cfg(target_arch = "wasm32")]
pub use async_pipelines::AsyncPipelines;
pub use backend::{Gpu, shared_allocation, wgpu_buffer};
pub use blocking::BlockingReader;
#[cfg(target_arch = "wasm32")]
pub use blocking::blocking_reader;
pub use open::{list, open};
pub use options::{GpuOptions, ShaderObserver};
