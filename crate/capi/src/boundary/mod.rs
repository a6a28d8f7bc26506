//! What crosses to and from C. Only this folder reads or writes the caller's memory, and only through `caller`.

#[cfg_attr(target_arch = "wasm32", path = "caller/emscripten.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "caller/native.rs")]
pub mod caller;
pub mod error;
pub mod handle;
#[cfg(target_arch = "wasm32")]
pub mod header;
pub mod host;
pub mod info;
pub mod pointer;
#[cfg(target_arch = "wasm32")]
pub mod program;
