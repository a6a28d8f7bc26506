//! The entry points, each named as the C API names it, and the objects behind their handles.

pub mod absent;
pub mod arguments;
pub mod binary;
pub mod build;
pub mod context;
pub mod device;
pub mod event;
pub mod flags;
#[cfg(target_arch = "wasm32")]
pub mod gl;
pub mod image;
pub mod kernel;
pub mod launch;
pub mod map;
pub mod memory;
pub mod order;
pub mod platform;
pub mod program;
pub mod queue;
pub mod references;
pub mod sampler;
pub mod sub_group;
pub mod transfer;
