//! OpenCL's C API over the runtime. Natively it is an installable client driver, whose manual is `docs/driver.md`. As
//! a wasm module it serves a program that Emscripten has built, whose manual is `docs/emscripten.md`.
//!
//! Each folder imports only those after it: `exports` hands the entry points to the program, `calls` has them,
//! `driver` makes commands progress, and `boundary` has the handles, pointers and errors that cross to C.

mod boundary;
mod calls;
mod driver;
mod exports;

// `opencl_sys` does not build for wasm, so there this crate's root stands in for it.
#[cfg(target_arch = "wasm32")]
extern crate self as opencl_sys;
#[cfg(target_arch = "wasm32")]
use boundary::header::*;
