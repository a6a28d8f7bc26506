//! How a program reaches the entry points.

#[cfg_attr(target_arch = "wasm32", path = "emscripten.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "icd.rs")]
mod system;
mod table;
